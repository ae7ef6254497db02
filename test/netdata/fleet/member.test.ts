import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openGate } from '../../../src/netdata/fleet/gate.ts';
import { FleetMember } from '../../../src/netdata/fleet/member.ts';
import { readFleet } from '../../../src/netdata/fleet/read.ts';
import { rememberFleet } from '../../../src/netdata/fleet/room.ts';

vi.mock('../../../src/netdata/fleet/gate.ts', () => ({ openGate: vi.fn() }));
vi.mock('../../../src/netdata/fleet/read.ts', () => ({ readFleet: vi.fn() }));
vi.mock('../../../src/netdata/fleet/room.ts', () => ({ FLEET_REFRESH_MS: 15_000, rememberFleet: vi.fn() }));

const at = { host: '127.0.0.1', port: 2 };
const [PARENT, CHILD] = [
  { key: 'k', listen: at },
  { key: 'k', parent: at },
];
const socketPath = () => '/s';
const close = vi.fn();

beforeEach(() => {
  vi.useFakeTimers();
  openGate.mockResolvedValue(close);
  readFleet.mockResolvedValue(['vm']);
});

afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
});

async function pass(ms) {
  await vi.advanceTimersByTimeAsync(ms);
  await vi.dynamicImportSettled();
}

async function joined(fleet) {
  const member = new FleetMember('home', socketPath);
  member.join(fleet);
  await pass(0);
  return member;
}

test('outside a fleet, does nothing', async () => {
  await joined({ key: 'k' });
  expect(vi.getTimerCount()).toBe(0);
});

test('a child opens no port, looks after 5 s and then every 15, and says what fails for as long as it does', async () => {
  const member = await joined(CHILD);
  await pass(4999);
  expect(readFleet).not.toHaveBeenCalled();
  await pass(1);
  expect([readFleet.mock.calls, rememberFleet.mock.calls]).toEqual([[['home', CHILD]], [['home', ['vm']]]]);
  readFleet.mockRejectedValueOnce(new Error('away'));
  await pass(15_000);
  expect(member.notices()).toEqual(['away']);
  await pass(15_000);
  member.leave();
  expect([readFleet.mock.calls.length, openGate.mock.calls, vi.getTimerCount()]).toEqual([3, [], 0]);
});

test('a parent tries a taken port again, holds it once, and gives it up with its role', async () => {
  openGate.mockRejectedValueOnce(new Error('taken'));
  const member = await joined(PARENT);
  expect(member.notices()).toEqual(['fleet.listen: cannot listen on 127.0.0.1:2: taken']);
  for (const ms of [5000, 15_000]) await pass(ms);
  expect([member.notices(), openGate.mock.calls, close.mock.calls]).toEqual([
    [],
    Array(2).fill([at, expect.objectContaining({ key: 'k', socketPath })]),
    [],
  ]);
  member.join({});
  expect(close).toHaveBeenCalledOnce();
});

test('a port that opens after the member has left is closed again', async () => {
  const member = new FleetMember('home', socketPath);
  member.join(PARENT);
  member.leave();
  await pass(0);
  expect([close.mock.calls.length, vi.getTimerCount()]).toEqual([1, 0]);
});
