import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tryReadText, writeAtomically } from '../../src/store/files.ts';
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

/**
 * A program to run in place of Netdata. It passes its socket on to `socketPath`, and has a child that reads the relay
 * as the plugin does. `noted` gives the lines of one of the files that it writes.
 */
export function standInProgram({ socketPath = '/nonexistent', prelude = '' } = {}) {
  const folder = tempFolder();
  const binary = join(folder, 'netdata');
  const script = `#!/bin/sh
${prelude}
trap 'echo reload >>"${folder}/reloads"' USR2
cd "$MAC_PRESSURE_RELAY" || exit
printf '%s\\n' "$@" >"${folder}/arguments"
env >"${folder}/environment"
exec 4<>feed 5<>alive
cat <&4 >>"${folder}/fed" &
exec 4>&- 5>&-
echo "$$ $!" >>"${folder}/starts"
ln -s "${socketPath}" api.sock
while :; do sleep 1 & wait $!; done
`;
  writeAtomically(binary, script, 0o700);
  const noted = (name) => (tryReadText(join(folder, name)) ?? '').split('\n').filter(Boolean);
  return {
    binary,
    noted,
    /** Of each start, the PIDs of the program and of its plugin. */
    starts: () => noted('starts').map((line) => line.split(' ').map(Number)),
    samples: () => noted('fed').filter((line) => line === 'BEGIN mac_pressure.ram').length,
  };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
