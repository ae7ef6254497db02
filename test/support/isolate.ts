// Runs before each test file: nothing may reach the real home, agent settings, Docker, tmux or desktop.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { removeFolder } from './remove-folder.ts';

const OUTSIDE =
  /^(MAC_PRESSURE_(?!TEST_)|CLAUDE|CODEX|GEMINI|AI_AGENT|TMUX|XDG_|DBUS_|DISPLAY|WAYLAND|NO_COLOR|FORCE_COLOR)/;
for (const name of Object.keys(process.env)) if (OUTSIDE.test(name)) delete process.env[name];

const home = mkdtempSync(join(tmpdir(), 'mp-home-'));
process.env.HOME = home;
process.env.DOCKER_HOST = `unix://${home}/no-docker.sock`;
const silent = join(home, 'silent-notifiers');
mkdirSync(silent);
for (const name of ['osascript', 'notify-send'])
  writeFileSync(join(silent, name), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
process.env.PATH = `${silent}${delimiter}${process.env.PATH}`;

afterAll(() => removeFolder(home));

fc.configureGlobal({ seed: 20261225 });
