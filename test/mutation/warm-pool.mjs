// Vitest starts a thread for each test file, and loading itself and the libraries there costs over a second a mutant.
// This pool lends out the same thread again. Vitest's `isolate` still evaluates our modules afresh for each file.
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';

/** Bounds what failed tests leave behind in a thread. */
const FILES_PER_THREAD = 300;

let spare;

function startThread({ distPath, env, execArgv }) {
  const worker = new Worker(join(distPath, 'workers/threads.js'), { env, execArgv, stdout: true, stderr: true });
  const thread = { worker, filesLeft: FILES_PER_THREAD, isSetUp: false, borrower: undefined };
  worker.stdout.resume();
  worker.stderr.resume();
  worker.on('message', (message) => {
    // An error outside a test may come back, and would be held against the next mutant.
    if (message.m === 'onUnhandledError') thread.filesLeft = 0;
    thread.borrower?.emit('message', message);
  });
  for (const event of ['error', 'exit']) {
    worker.on(event, (cause) => {
      thread.filesLeft = 0;
      if (thread.borrower?.listenerCount(event)) thread.borrower.emit(event, cause);
    });
  }
  return thread;
}

class WarmWorker extends EventEmitter {
  name = 'warm';

  constructor(options) {
    super();
    this.options = options;
  }

  async start() {
    // Vitest starts the next file while it is still stopping the last.
    await setImmediate();
    const kept = spare;
    spare = undefined;
    if (kept?.filesLeft <= 0) await kept.worker.terminate();
    this.thread = kept?.filesLeft > 0 ? kept : startThread(this.options);
    this.thread.borrower = this;
    this.thread.filesLeft -= 1;
  }

  send(message) {
    const request = message.__vitest_worker_request__ && message.type;
    if (request === 'stop') {
      this.thread.borrower = undefined;
      spare = this.thread;
      return this.answer('stopped');
    }
    if (request === 'start') {
      this.config = message.context.config;
      if (this.thread.isSetUp) return this.answer('started');
      this.thread.isSetUp = true;
    }
    // The config names the tests that cover this mutant.
    if (request === 'run') message.context = { ...message.context, config: this.config };
    this.thread.worker.postMessage(message);
  }

  answer(type) {
    queueMicrotask(() => this.emit('message', { type, __vitest_worker_response__: true }));
  }

  async stop() {
    if (this.thread.borrower === this) await this.thread.worker.terminate();
  }

  deserialize(message) {
    return message;
  }
}

/** A plugin, because Stryker overrides the `pool` option. */
export const warmPool = {
  name: 'warm-pool',
  configureVitest({ project }) {
    project.config.pool = 'warm';
    project.config.poolRunner = { name: 'warm', createPoolWorker: (options) => new WarmWorker(options) };
  },
};
