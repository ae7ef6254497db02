import { EventEmitter } from 'node:events';
import { vi } from 'vitest';

/** What `spawn` returns, for a test to drive. Without a PID, it is a command that could not be started. */
export function standInChild(pid) {
  const stdin = Object.assign(new EventEmitter(), { write: vi.fn(), end: vi.fn() });
  return Object.assign(new EventEmitter(), { pid, stdin, stdout: new EventEmitter(), kill: vi.fn(() => true) });
}
