import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { needsProgram } from './needs.ts';
import { tempFolder } from './sandbox.ts';
import { until } from './until.ts';

/** A shell in a real terminal, on a tmux server of its own that ends with the test. */
export function openTerminal(context, env, { columns = 80, rows = 24 } = {}) {
  const program = needsProgram(context, 'tmux');
  const socket = join(tempFolder(), 's');
  const tmux = (...args) =>
    execFileSync(program, ['-u', '-f', '/dev/null', '-S', socket, ...args], { env, encoding: 'utf8' });
  tmux('new-session', '-d', '-x', String(columns), '-y', String(rows), 'env', 'PS1=ready> ', 'sh', '-i');
  onTestFinished(() => void tmux('kill-server'));
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  return {
    screen,
    press: (key) => tmux('send-keys', key),
    type: (line) => tmux('send-keys', '-l', `${line}\n`),
    resize: (x, y) => tmux('resize-window', '-x', String(x), '-y', String(y)),
    /** One of tmux's format variables. */
    state: (name) => tmux('display-message', '-p', `#{${name}}`).trim(),
    /** Returns the screen that matched. */
    shows: (pattern) =>
      until(
        () => `${pattern} in:\n${screen()}`,
        () => [screen()].find((text) => pattern.test(text)),
      ),
  };
}
