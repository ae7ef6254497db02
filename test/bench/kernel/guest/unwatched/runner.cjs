#!/usr/bin/node
// A test runner. It starts a worker every few seconds, and like most it gives up when one of them is killed.
const { spawn } = require('node:child_process');
const { setTimeout: sleep } = require('node:timers/promises');

const [count, everySeconds, ...flags] = process.argv.slice(2);
const workers = [];

function giveUp() {
  for (const worker of workers) worker.kill();
  process.exit(1);
}

async function main() {
  while (workers.length < Number(count)) {
    workers.push(spawn('jest-worker', flags, { stdio: 'inherit' }).on('exit', (code) => code === 0 || giveUp()));
    await sleep(everySeconds * 1000);
  }
}

main();
