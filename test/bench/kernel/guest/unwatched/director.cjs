#!/usr/bin/node
// The person, who opens an editor, starts the agents of one story, and walks away.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { tell } = require('../tell.cjs');
const { STORIES } = require('./stories.cjs');

/** For the editor and the wanted job to take their memory, and for a guard to see a calm machine. */
const CALM_SECONDS = 6;
const LIMIT_SECONDS = 150;

const startSession = (command) => spawn('claude', [command], { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });

/** Whether the session's command succeeded. */
const outcomeOf = (session) =>
  new Promise((resolve) => {
    session.on('message', (message) => message !== 'admitted' && resolve(message.isDone));
    session.on('exit', () => resolve(false));
  });

const agents = {
  async wanted(work, command) {
    tell('wanted', { work });
    tell((await outcomeOf(startSession(command))) ? 'done' : 'lost', { work });
  },
  runaway: (command) => outcomeOf(startSession(command)),
  async abandon(command, afterSeconds) {
    const session = startSession(command);
    await once(session, 'message');
    await sleep(afterSeconds * 1000);
    session.kill('SIGKILL');
  },
};

async function main([name]) {
  const { play, jobSeconds } = STORIES[name];
  const editor = spawn('code', ['--mib', '200', '--reread-mib', '4'], { stdio: 'inherit' });
  editor.on('exit', () => tell('lost', { work: 'editor' }));
  const work = `--work-seconds ${CALM_SECONDS + jobSeconds}`;
  const job = agents.wanted('job', `import-orders --mib 120 --reread-mib 4 ${work}`);
  await sleep(CALM_SECONDS * 1000);
  tell('began');
  const finished = Promise.all([job, play(agents)]).then(() => true);
  tell('ended', { isFinished: await Promise.race([finished, sleep(LIMIT_SECONDS * 1000, false)]) });
  process.exit();
}

main(process.argv.slice(2));
