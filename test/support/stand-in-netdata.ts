import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempFolder } from './sandbox.ts';

/** Answers on a Unix socket with what `answer` gives for the path: text, a value as JSON, a status, or silence. */
export async function standInNetdata(answer) {
  const socketPath = join(tempFolder(), 's');
  const server = createServer(({ url }, response) => {
    const given = answer(url);
    response.setHeader('access-control-allow-origin', '*');
    if (typeof given === 'number') response.writeHead(given).end();
    else if (given !== undefined) response.end(typeof given === 'string' ? given : JSON.stringify(given));
  }).listen(socketPath);
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return { socketPath };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
