import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { Job } from '../../src/admission/batch/job-process.ts';
import { newLeaseId } from '../../src/admission/lease.ts';
import { readProcess } from '../../src/process/identity.ts';
import { sandbox } from '../support/sandbox.ts';
import { endWithTest } from '../support/stand-in-session.ts';
import { until } from '../support/until.ts';
import { laxConfig } from './builders.ts';

export const isAlive = (pid) => readProcess(pid)?.zombie === false;
export const isStopped = (pid) => execaSync('ps', ['-o', 'state=', '-p', `${pid}`]).stdout.trim()[0] === 'T';

/** A command that takes this much memory, and ends by itself. */
export const holding = (mebibytes, seconds = 60) => [
  process.execPath,
  '-e',
  `const held = Buffer.alloc(${mebibytes} * 2 ** 20, 1); setTimeout(() => held.length, ${seconds * 1000})`,
];

/**
 * Shell text that writes its PID to a file of that name, and waits until `<name>.go` exists or a minute is over.
 * Without the subshell dash would use vfork, and a shell that is paused in that never shows as stopped.
 */
export const waiter = (name) =>
  `echo $$ > ${name}; n=0; until [ -e ${name}.go ] || [ $((n += 1)) -gt 600 ]; do (sleep 0.1); done`;

/** Shell text for a background child that grows to 200 MiB once the file `grow` exists, and ends with its shell. */
export const GROWING = `'${process.execPath}' -e "const held = []; setInterval(() => process.ppid === $$ ? fs.existsSync('grow') && held.length < 25 && held.push(Buffer.alloc(2 ** 23, 1)) : process.exit(), 200)" >/dev/null 2>&1 &`;

/** A daemon, in a session of its own, that writes its PID to a file of that name. */
export const detaching = (name) =>
  `'${process.execPath}' -e "const d = require('child_process').spawn('sleep', ['60'], { detached: true, stdio: 'ignore' }); require('fs').writeFileSync('${name}', d.pid + '\\n'); d.unref(); setTimeout(() => {}, +process.argv[1] || 0)"`;

/** A sandbox whose limits do not depend on this machine, and whose commands run in its own folder. */
export function workshop(changes) {
  const box = sandbox();
  box.writeConfig(laxConfig(changes));
  const path = (name) => join(box.userHome, name);
  const read = (name) => (existsSync(path(name)) ? readFileSync(path(name), 'utf8') : '');
  return {
    ...box,
    path,
    read,
    // In a session of their own, so that they behave the same whether or not the tests have a terminal.
    run: (args, options) => box.run(args, { cwd: box.userHome, detached: true, ...options }),
    start: (args, options) => box.start(args, { cwd: box.userHome, detached: true, ...options }),
    /** Sets `GROWING` off. */
    grow: () => writeFileSync(path('grow'), ''),
    /** Waits for a PID to be written to this file. That process is ended with the test. */
    async pidIn(name) {
      return endWithTest(Number(await until(`a PID in ${name}`, () => /^\d+\n/.exec(read(name))?.[0])));
    },
  };
}

/** Starts shell text as a job in the workshop, with its output in the file `output`. It is ended with the test. */
export function startJob(box, script, spec) {
  const output = openSync(box.path('output'), 'a');
  const argv = ['sh', '-c', script];
  const job = new Job({ home: box.home, argv, marker: newLeaseId(), output, env: box.env, cwd: box.userHome, ...spec });
  closeSync(output);
  onTestFinished(() => {
    if (!job.exit) job.stop();
    return job.ended;
  });
  return job;
}

export const untilSays = (child, text) =>
  until(
    () => `"${text}" in: ${child.output()}`,
    () => child.output().includes(text),
  );
