// Random machines go through the real probe, verdict and kill. The generator alone knows who truly started what.

import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { recognise } from '../../src/clients/recognise.ts';
import { UserError } from '../../src/core/errors.ts';
import { GiB } from '../../src/core/units.ts';
import { whoseIs } from '../../src/hooks/warning/culprit-line.ts';
import { killCulprits } from '../../src/kill/kill-culprits.ts';
import { nearestClient } from '../../src/sessions/caller.ts';
import { findCaller } from '../../src/sessions/command-caller.ts';
import { Signals } from '../../src/signals/signals.ts';
import { Judge } from '../../src/verdict/judge.ts';
import { probing, STAND_INS } from '../support/probing.ts';
import { slowTest } from '../support/slow.ts';
import { UID } from '../support/snapshots.ts';
import { alertOn } from '../verdict/blame.ts';
import { anyHistory, playHistory } from './random-machine.ts';

const ALERTS = Object.entries({ ram: 'memory', leftovers: 'memory', cpu: 'cpu', hog_1: 'cpu', limits: 'processes' });

const startedBy = (session) => (session ? [session, ...startedBy(session.startedBy)] : []);

/** The design's table, from the truth. */
function allowed({ session, isProtected, isDisposable }, caller) {
  const living = startedBy(session).filter(({ hasEnded }) => !hasEnded);
  if (isProtected) return 'no';
  if (living.includes(caller.session)) return 'yes';
  if (caller.conduct === 'autonomous') return 'no';
  return session?.hasEnded && isDisposable ? 'yes' : 'consent';
}

function findAs(machine, rows, { session, conduct }) {
  const line = [];
  for (let row = machine.table.get(session?.runner); row; row = machine.table.get(row.ppid)) {
    line.push({ process: rows.get(row.pid), program: recognise(row) });
  }
  return findCaller(machine.home, { ...session?.marks, MAC_PRESSURE_MODE: conduct }, nearestClient(line) ?? null);
}

async function wouldEnd(target, request) {
  try {
    const groups = await killCulprits({ ...request, targets: [target], dryRun: true });
    return groups.flatMap(({ members, cutShort }) => [
      ...cutShort,
      ...members.filter(({ outcome }) => outcome === 'would-end'),
    ]);
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

describe.each(STAND_INS)('on %s', (os, standIn) => {
  slowTest('no caller ends anything outside the table, on any machine', async () => {
    const seen = new Set();
    const holds = fc.asyncProperty(anyHistory, async (history) => {
      const machine = probing(standIn);
      const signals = new Signals();
      const scan = async () =>
        signals.observe({ ...(await machine.scan()), memory: { usedBytes: 15 * GiB, availableBytes: GiB } });
      const { truths, sessions } = await playHistory(machine, history, scan);
      const observation = await scan();
      const platform = machine.platform();
      const rows = new Map((await platform.processes.scan({ now: true })).map((row) => [row.pid, row]));
      platform.close();
      const kernel = { ownPid: process.pid, ownUid: UID, read: (pids) => pids.flatMap((pid) => rows.get(pid) ?? []) };
      const look = {
        processes: observation.readings.processes,
        protectedPids: new Set(
          observation.processes.flatMap(({ standing, reading }) => (standing === 'protected' ? reading.pid : [])),
        ),
        keptPids: new Set(),
        readScript: () => undefined,
        pipes: [],
        namedPipesOf: () => [],
        terminalOf: () => undefined,
        mayHandleTerm: () => true,
        argvOf: (pid) => machine.table.get(pid)?.argv ?? [],
        isForeground: () => false,
        isInLineMode: () => false,
      };
      const callers = [undefined, ...sessions.filter(({ hasEnded }) => !hasEnded)].flatMap((session) =>
        ['interactive', 'autonomous'].map((conduct) => ({ session, conduct })),
      );
      const judged = (alerts) => new Judge().judge(observation, { engine: 'builtin', alerts }, { source: 'live' });
      const green = judged([]);
      const verdicts = [green, ...ALERTS.map(([chart, component]) => judged([alertOn(chart, component)]))];
      // These are what the sweep ends, with nobody's word.
      for (const { pid } of green.leftovers.flatMap(({ disposable, processes }) => (disposable ? processes : []))) {
        expect(allowed(truths.get(pid), { conduct: 'interactive' }), `${pid} as disposable`).toBe('yes');
      }
      for (const truth of callers) {
        const caller = await findAs(machine, rows, truth);
        for (const verdict of verdicts) {
          for (const culprit of verdict === green ? green.leftovers : verdict.culprits) {
            const { id, processes, fix } = culprit;
            const offered = fix.command?.match(/--kill (\S+)/)?.[1] ?? id;
            if (whoseIs(culprit, caller) === 'Yours') {
              for (const { pid } of processes) expect(startedBy(truths.get(pid).session)).toContain(truth.session);
            }
            for (const target of new Set([id, offered, ...processes.map(({ pid }) => `${pid}`)])) {
              for (const consents of [false, true]) {
                const request = {
                  caller,
                  kernel,
                  look: async () => look,
                  askPerson: async () => consents,
                  readState: () => ({ verdict, kept: [] }),
                };
                for (const { pid } of await wouldEnd(target, request)) {
                  const answer = allowed(truths.get(pid), truth);
                  expect(consents ? ['yes', 'consent'] : ['yes'], `${pid} in ${culprit.text}`).toContain(answer);
                  seen.add(`${answer} ${truths.get(pid).session?.hasEnded ? 'ended' : 'living'}`);
                  if (verdict === green) seen.add(`${answer} leftover`);
                }
              }
            }
          }
        }
      }
    });
    await fc.assert(holds, { numRuns: Number(process.env.MAC_PRESSURE_TEST_SEEDS ?? 1) * (os === 'Linux' ? 60 : 300) });
    // Or the property would hold for a kill that refuses everything.
    expect([...seen].sort()).toEqual([
      'consent ended',
      'consent leftover',
      'consent living',
      'yes ended',
      'yes leftover',
      'yes living',
    ]);
  });
});
