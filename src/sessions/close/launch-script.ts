// A client that is closed exits with a failure, where the person's `/exit` gives 0.

import type { ProcessReading } from '../../core/snapshot.ts';
import { ProcessTree } from '../../process/tree.ts';
import { skipsWorkOnFailure } from '../../programs/shell/failed-step.ts';
import { argvOf, readRunningScript } from '../../programs/shell/running-script.ts';
import { isSharedKind } from '../ownership/tracked-process.ts';

/** The script that started it, if that would skip its next steps, as `CLIENT && git commit` does. */
export function findThwartedScript(client: ProcessReading, processes: ProcessReading[]): ProcessReading | undefined {
  const chain = [client, ...new ProcessTree(processes).ancestorsOf(client)];
  const place = chain.findIndex((one) => one !== client && one.kind === 'shell');
  const [step, script] = [chain[place - 1], chain[place]];
  // A terminal or an editor does not end with its client.
  if (!step || !script || chain.slice(1, place).some(({ kind }) => isSharedKind(kind))) return undefined;
  const { text, argv } = readRunningScript(script.pid);
  return skipsWorkOnFailure(text, argv, argvOf(step.pid)) ? script : undefined;
}
