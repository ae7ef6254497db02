import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Probe } from '../../src/probe/probe.ts';
import { homeAt } from '../../src/store/home.ts';
import { tempFolder } from './sandbox.ts';
import { standInLinux } from './stand-in-linux.ts';
import { standInMac } from './stand-in-mac.ts';

export const STAND_INS = [
  ['Linux', standInLinux],
  ['macOS', standInMac],
];

/** A probe that is closed with the test, and whose first reading is whole even on a busy machine. */
export function openProbe(options) {
  const probe = new Probe({ firstWaitMs: 60_000, ...options });
  onTestFinished(() => probe.close());
  return probe;
}

/** A stand-in machine with a temporary home, and a probe on it. */
export function probing(standIn, options = {}) {
  const userHome = tempFolder();
  const machine = standIn(userHome);
  const home = homeAt(join(userHome, '.mac-pressure'));
  const env = { HOME: userHome, DOCKER_HOST: process.env.DOCKER_HOST };
  const open = () => openProbe({ home, env, now: machine.now, platform: machine.platform, ...options });
  let probe = open();
  return {
    ...machine,
    home,
    userHome,
    read: (wanted) => probe.read(wanted),
    /** Ten seconds later: the snapshot, with `of(pid)` for one of its processes. */
    async scan(wanted = { processes: true }) {
      machine.advance(10_000);
      let snapshot = await probe.read(wanted);
      while (snapshot.processes === undefined) snapshot = await probe.read({ processes: true });
      return { ...snapshot, of: (pid) => snapshot.processes.find((row) => row.pid === pid) };
    },
    restartProbe() {
      probe.close();
      probe = open();
    },
  };
}
