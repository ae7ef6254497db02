import { expect, test } from 'vitest';
import { readNetdataRecord } from '../../src/netdata/record.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { tempFolder } from '../support/sandbox.ts';

test('reads a record as release 0.1 wrote it, and none of another version', () => {
  const home = homeAt(tempFolder());
  const address = { protocol: 'http:', host: '127.0.0.1', port: '19999', auth: 'me:secret', base: '' };
  const read = (v) => {
    writeAtomically(home.netdataRecord, JSON.stringify({ v, address, birth: 'boot-ns-10-100' }));
    return readNetdataRecord(home);
  };
  expect([read(1), read(2)]).toEqual([{ address, instanceId: 'boot-ns-10-100' }, undefined]);
});
