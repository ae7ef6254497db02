// One quick reading of memory and load, for commands that decide whether there is room for a job.
import type { Verdict } from '../core/verdict.ts';
import { type Mac, realMac } from '../process/darwin/mac.ts';
import { toMemoryReading } from './darwin/platform.ts';
import { checkedVmStat, VM_STAT } from './darwin/vm-stat.ts';
import { type LinuxMachine, LinuxPlatform, realLinux } from './linux/platform.ts';

export interface MachineRoom extends Required<NonNullable<Verdict['room']>> {
  usedBytes: number;
  /** What programs can still take before the kernel must swap, and then before it has nothing more to give. */
  left: {
    ramBytes: number;
    swapBytes: number;
    /** The kernel adds swap as it goes, so the end of `swapBytes` is pain and not the end of memory. */
    swapGrows?: boolean;
  };
}

/** A Mac's kernel swaps, and then calls the pressure critical, as the uncompressed share falls (xnu, vm_compressor.c). */
const MAC_SWAPS_AT = 0.4;
const MAC_CRITICAL_AT = 0.343;

export function readMacRoom(mac: Mac): MachineRoom {
  const ramBytes = mac.ramBytes();
  const stat = checkedVmStat(mac.runSync(VM_STAT, []), ramBytes);
  const { usedBytes, availableBytes } = toMemoryReading(stat, ramBytes);
  const { cores, load1 } = mac.readCpu();
  // "Available" never nears zero on a Mac, and its swap has no set size.
  const bytesAbove = (share: number): number =>
    Math.max(0, stat.uncompressedShare - share) * (ramBytes - stat.wiredBytes);
  const left = {
    ramBytes: bytesAbove(MAC_SWAPS_AT),
    swapBytes: bytesAbove(MAC_CRITICAL_AT) - bytesAbove(MAC_SWAPS_AT),
    swapGrows: true,
  };
  return { ramBytes, usedBytes, availableBytes, cores: Math.max(1, cores), load1, left };
}

export interface RoomReader {
  /** Throws when memory cannot be measured. */
  read(): MachineRoom;
  close(): void;
}

export function openLinuxRoomReader(machine: LinuxMachine): RoomReader {
  const faults = new Map<string, unknown>();
  const linux = new LinuxPlatform({ ...machine, onFault: (probe, error) => faults.set(probe, error) });
  function read(): MachineRoom {
    const { host, memory, load1 = 0 } = linux.readRoom();
    if (!memory) throw faults.get('memory');
    const { usedBytes, availableBytes } = memory;
    const left = { ramBytes: availableBytes, swapBytes: memory.swapFreeBytes ?? 0 };
    return { ramBytes: host.ramBytes, usedBytes, availableBytes, cores: host.cores, load1, left };
  }
  return { read, close: () => linux.close() };
}

/** For a caller that reads again and again. On Linux it keeps its files open. */
export const openRoomReader = (): RoomReader =>
  process.platform === 'darwin' ? { read: () => readMacRoom(realMac), close() {} } : openLinuxRoomReader(realLinux());

/** Memory and load at this moment, without the monitor. Throws when memory cannot be measured. */
export function readMachineRoom(reader = openRoomReader()): MachineRoom {
  try {
    return reader.read();
  } finally {
    reader.close();
  }
}
