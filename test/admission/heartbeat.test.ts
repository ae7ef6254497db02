import { existsSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runBatch } from '../../src/admission/batch/run-batch.ts';
import { admit } from '../../src/admission/run/admit.ts';
import { CONFIG } from './builders.ts';
import { workshop } from './real-processes.ts';

const display = { say: () => undefined, show: () => undefined, clear: () => undefined };

const WAITS = {
  run: (box) => admit(box.home, CONFIG.run, { argv: ['true'], timeoutMs: 0 }, display),
  batch(box) {
    const file = box.path('jobs.yaml');
    writeFileSync(file, '');
    const jobs = [{ name: 'job', argv: ['true'], cwd: box.userHome }];
    return runBatch(box.home, CONFIG, { file, jobs, isFresh: true, timeoutMs: 0, display });
  },
};

test.for(['run', 'batch'])('a %s that waits on the light is a sign of life for the supervisor', async (command) => {
  const box = workshop();
  box.publish({ light: 'RED' });
  vi.stubEnv('MAC_PRESSURE_HEARTBEAT', box.path('beat'));
  onTestFinished(() => void vi.unstubAllEnvs());
  await WAITS[command](box);
  expect(existsSync(box.path('beat'))).toBe(true);
});
