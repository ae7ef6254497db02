import { fork } from 'node:child_process';
import { ForksPoolWorker } from 'vitest/node';
import { inPidNamespace } from './pid-namespace.mjs';

const [execPath, ...words] = [...inPidNamespace(), process.execPath];

class ConfinedWorker extends ForksPoolWorker {
  name = 'confined';

  start() {
    const options = { env: this.env, stdio: 'pipe', serialization: 'advanced' };
    this._fork ??= fork(this.entrypoint, [], { ...options, execPath, execArgv: [...words, ...this.execArgv] });
    return super.start();
  }

  stop() {
    // `unshare` ignores TERM.
    this._fork.kill('SIGKILL');
    return super.stop();
  }
}

/** Gives each test file a PID namespace, so that a fault in code that pauses or kills reaches no other process. */
export const confinedPool = { name: 'confined', createPoolWorker: (options) => new ConfinedWorker(options) };
