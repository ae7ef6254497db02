// What holds for every client, and so for the next one too.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ALL_CLIENTS, isClientOutput } from '../../src/clients/index.ts';
import { recognise, weighCommand } from '../../src/clients/recognise.ts';
import { markedClients, marksOf, WANTED_VARIABLES } from '../../src/sessions/ownership/marks.ts';
import { installedPath } from '../../src/store/installation.ts';

describe.each(ALL_CLIENTS)('$id', ({ id, command, folder, folderVariables, processes, sessions }) => {
  test('is named nowhere outside src/clients', () => {
    const name = new RegExp(`(?<![a-z])${id}(?![a-z])`, 'i');
    const naming = readdirSync(installedPath('src'), { recursive: true })
      .filter((path) => path.endsWith('.ts') && !path.startsWith('clients/'))
      .filter((path) => name.test(readFileSync(installedPath('src', path), 'utf8')));
    expect(naming).toEqual([]);
  });

  test('its command is a session of it, and heavy to start', () => {
    expect(recognise({ executable: command, argv: [command] })).toMatchObject({ kind: 'agent', client: id });
    expect(weighCommand(`${command} hello`)).toBe('heavy');
  });

  test('each of its marks is read from a process, shows the client, and is kept from a supervised agent', () => {
    const { sessionId, pid, flag } = processes.marks;
    for (const name of [...sessionId, pid, flag].filter(Boolean)) {
      expect(WANTED_VARIABLES.names).toContain(name);
      expect(markedClients(marksOf({ variables: { [name]: '12' } }))).toEqual([id]);
      expect(name).toMatch(processes.insideVariables);
    }
  });

  test('every variable that moves its folder is declared, and an empty one moves nothing', () => {
    const undeclared = new Proxy(
      {},
      { get: (_, name) => (name === 'HOME' || folderVariables.includes(name) ? '' : '/x') },
    );
    expect(folder(undeclared)).toBe(folder({}));
  });

  test("a person's file in its folder is never taken for its output", () => {
    const place = { variables: {}, folder: folder({ HOME: '/h' }) };
    const settings = sessions.mcp?.tables(place, '/work/shop').map(({ file }) => file) ?? [];
    expect([...settings, `${place.folder}/notes.txt`].filter(isClientOutput)).toEqual([]);
  });
});
