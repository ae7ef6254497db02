// A signal does not say whom it was sent to. When the job shares our process group, Ctrl-C has already reached it,
// and many tools take a second one for "quit at once". A small shell in the group tells the two cases apart: it dies
// of a signal to the group, and answers after one that was sent to us alone.
import { spawn } from 'node:child_process';

const SCRIPT = 'trap exit QUIT; while read -r line; do echo; done';

export interface GroupWitness {
  /** Whether the signal that we just received was sent to the whole group. */
  sawSignal(): Promise<boolean>;
  dismiss(): void;
}

function startShell() {
  const args = ['-c', SCRIPT, 'mac-pressure-witness'];
  const child = spawn('/bin/sh', args, { cwd: '/', env: {}, stdio: ['pipe', 'pipe', 'ignore'] });
  child.stdin.on('error', () => undefined);
  const died = new Promise<boolean>((resolve) => {
    child.on('exit', () => resolve(true)).on('error', () => resolve(false));
  });
  return { child, died };
}

export function startGroupWitness(): GroupWitness {
  let shell = startShell();
  let isDismissed = false;
  return {
    async sawSignal() {
      const asked = shell;
      const answered = new Promise<boolean>((resolve) => asked.child.stdout.once('data', () => resolve(false)));
      asked.child.stdin.write('\n');
      const hasDied = await Promise.race([asked.died, answered]);
      if (hasDied && shell === asked && !isDismissed) shell = startShell();
      return hasDied;
    },
    dismiss() {
      isDismissed = true;
      shell.child.stdin.end();
    },
  };
}
