export const VM_STAT = '/usr/bin/vm_stat';

export interface VmStat {
  usedBytes: number;
  wiredBytes: number;
  compressedBytes: number;
  swapInBytes?: number;
  swapOutBytes?: number;
  /** The share of pageable memory that is not the compressor's: what the kernel derives its pressure level from. */
  uncompressedShare: number;
}

/** `undefined` unless every count that "used" needs is there. Labels are compared whole: newer ones contain older ones. */
export function parseVmStat(text: string): VmStat | undefined {
  const pageBytes = Number(/^[^\n]*\(page size of (\d{1,7}) bytes\)/.exec(text)?.[1]);
  const counts = new Map<string, number>();
  for (const [, label = '', count] of text.matchAll(/^([^:\n]{1,60}): +(\d{1,18})\.$/gm))
    counts.set(label, Number(count));
  const bytes = (label: string): number => (counts.get(label) ?? Number.NaN) * pageBytes;
  const counter = (label: string): number | undefined => (counts.has(label) ? bytes(label) : undefined);

  const wiredBytes = bytes('Pages wired down');
  const compressedBytes = bytes('Pages occupied by compressor');
  const usedBytes = Math.max(0, bytes('Anonymous pages') - bytes('Pages purgeable')) + wiredBytes + compressedBytes;
  const uncompressed =
    bytes('Pages free') + bytes('Pages active') + bytes('Pages inactive') + bytes('Pages speculative');
  if (!(usedBytes > 0 && uncompressed > 0)) return undefined;
  return {
    usedBytes,
    wiredBytes,
    compressedBytes,
    swapInBytes: counter('Swapins'),
    swapOutBytes: counter('Swapouts'),
    uncompressedShare: uncompressed / (uncompressed + compressedBytes),
  };
}

/** Throws unless the text gives a reading that this machine can have. */
export function checkedVmStat(text: string, ramBytes: number): VmStat {
  const stat = parseVmStat(text);
  if (!stat || stat.usedBytes > ramBytes) throw new Error(`${VM_STAT} printed no usable page counts`);
  return stat;
}
