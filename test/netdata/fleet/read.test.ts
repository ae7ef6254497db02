import { afterEach, expect, test, vi } from 'vitest';
import { getJson } from '../../../src/netdata/api.ts';
import { readFleet } from '../../../src/netdata/fleet/read.ts';
import { writeRecord } from '../../../src/netdata/record.ts';
import { homeAt } from '../../../src/store/home.ts';
import { tempFolder } from '../../support/sandbox.ts';

vi.mock('../../../src/netdata/api.ts', () => ({ getJson: vi.fn() }));
afterEach(() => vi.resetAllMocks());

const at = { host: '127.0.0.1', port: 2 };

test('a child lists each machine by name, also one that cannot be read', async () => {
  const light = { last_updated: Date.now() / 1000, dimensions: { light: { value: 0 } } };
  getJson
    .mockResolvedValueOnce({ mirrored_hosts: ['vm', 'a/b'] })
    .mockRejectedValueOnce(new Error('404'))
    .mockResolvedValueOnce({
      'mac_pressure.light': light,
      'mac_pressure.memory': {},
      'mac_pressure.cpu': { dimensions: {} },
    });
  expect(await readFleet(homeAt('/none'), { parent: at, key: 'k', name: 'vm' })).toMatchObject([
    { light: 'UNKNOWN', isThisMachine: false },
    { name: 'vm', light: 'GREEN', isThisMachine: true, availableBytes: undefined },
  ]);
  const address = expect.objectContaining({ ...at, protocol: 'https:' });
  const query = 'allmetrics?format=json&filter=mac_pressure.light%20mac_pressure.memory%20mac_pressure.cpu';
  const paths = ['/api/v1/info', `/host/a%2Fb/api/v1/${query}`, `/host/vm/api/v1/${query}`];
  expect(getJson.mock.calls).toEqual(paths.map((path) => [address, path]));
});

test('a machine whose stream has closed is UNKNOWN at once, however fresh its last light', async () => {
  const light = { last_updated: Date.now() / 1000, dimensions: { light: { value: 0 } } };
  const info = { mirrored_hosts: ['a', 'b'], mirrored_hosts_status: [{ reachable: false }, { reachable: true }] };
  getJson.mockResolvedValueOnce(info).mockResolvedValue({ 'mac_pressure.light': light });
  const machines = await readFleet(homeAt('/none'), { parent: at, key: 'k' });
  expect(machines.map((machine) => machine.light)).toEqual(['UNKNOWN', 'GREEN']);
});

test('a parent asks its own Netdata, about 100 machines at most', async () => {
  const home = homeAt(tempFolder());
  await expect(readFleet(home, {})).rejects.toThrow('this machine is in no fleet');
  await expect(readFleet(home, { listen: at })).rejects.toThrow('its monitor is not running');
  writeRecord(home, { address: { socketPath: '/s' } });
  getJson.mockResolvedValue({ mirrored_hosts: Array.from({ length: 101 }, (_, n) => n) });
  expect(await readFleet(home, { listen: at })).toHaveLength(100);
  expect(getJson.mock.lastCall[0]).toEqual({ socketPath: '/s' });
  getJson.mockResolvedValue({});
  await expect(readFleet(home, { listen: at })).rejects.toThrow('parent on this machine cannot be read');
});

test('a parent that is no Netdata gives the exit code of UNKNOWN', async () => {
  getJson.mockResolvedValue(null);
  await expect(readFleet(homeAt('/none'), { parent: at })).rejects.toMatchObject({
    exitCode: 3,
    message: "the fleet's parent at 127.0.0.1:2 cannot be read: it is not a Netdata. Check its monitor and fleet.key",
  });
});
