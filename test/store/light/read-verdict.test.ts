import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatVerdict } from '../../../src/cli/views/verdict.ts';
import { MAX_VERDICT_BYTES, readEffectiveVerdict, readVerdict } from '../../../src/store/light/read-verdict.ts';
import { lit } from '../../support/lit-verdicts.ts';
import { sandbox, tempFolder, verdictWith } from '../../support/sandbox.ts';

function fileWith(content) {
  const path = join(tempFolder(), 'verdict.json');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

describe('readVerdict', () => {
  test('gives a verdict until it expires, and then UNKNOWN with the last light and no culprit', () => {
    const verdict = verdictWith({ ...lit('RED'), engine: 'netdata' });
    const path = fileWith(verdict);
    expect(readVerdict(path, verdict.expiresAt)).toEqual(verdict);
    expect(readVerdict(path, verdict.expiresAt + 1)).toMatchObject({
      light: 'UNKNOWN',
      lastLight: 'RED',
      engine: 'netdata',
      culprits: [],
      fault: { cause: 'the monitor is stopped or stuck: its last verdict is 30 s old', mend: 'mac-pressure start' },
    });
  });

  test('allows a little for clocks that differ, and no more', () => {
    const verdict = verdictWith();
    expect(readVerdict(fileWith(verdict), verdict.at - 10_000).light).toBe('GREEN');
    expect(readVerdict(fileWith(verdict), verdict.at - 10_001)).toMatchObject({
      light: 'UNKNOWN',
      fault: { cause: 'the verdict is dated 10 s ahead: the clock was set back' },
    });
  });

  test('says that the monitor is not running when there is no file', () => {
    const { light, fault } = readVerdict(join(tempFolder(), 'none'));
    expect([light, fault]).toEqual(['UNKNOWN', { cause: 'the monitor is not running', mend: 'mac-pressure start' }]);
  });

  test.each([
    ['', 'it is not JSON'],
    ['{"v":1,"light":"GREEN"', 'it is not JSON'],
    ['null', 'its "v" is missing or wrong'],
    [verdictWith({ v: 2 }), 'its "v" is missing or wrong'],
    [verdictWith({ light: 'green' }), 'its "light" is missing or wrong'],
    [verdictWith({ expiresAt: '99999999999999' }), 'its "expiresAt" is missing or wrong'],
    [verdictWith({ reasons: [null] }), 'its "reasons" is missing or wrong'],
    [verdictWith(lit('RED', { culprit: { processes: [{ pid: '1' }] } })), 'its "culprits" is missing or wrong'],
  ])('names what is wrong with a corrupt file: %#', (content, cause) => {
    const path = fileWith(content);
    const fault = { cause: `${path} cannot be used: ${cause}`, mend: 'mac-pressure doctor' };
    expect(readVerdict(path)).toMatchObject({ light: 'UNKNOWN', fault });
  });

  test('passes on what a later version knows, and does without what no reader needs', () => {
    const later = verdictWith({
      ...lit('RED', { action: 'freeze', culprit: { resource: 'gpu', volume: '/tmp' } }),
      engine: 'third',
    });
    expect(JSON.stringify(readVerdict(fileWith(later)))).toBe(JSON.stringify(later));
    const culprits = [{ id: 'c1', text: 'a worker', fix: { action: 'ask-person' } }];
    expect(readVerdict(fileWith(verdictWith({ light: 'RED', culprits })))).toMatchObject({
      light: 'RED',
      culprits: [{ processes: [], fix: { text: 'ask person' } }],
    });
  });

  test('refuses an oversized file, a folder and a FIFO without reading them', () => {
    const path = fileWith(verdictWith());
    truncateSync(path, MAX_VERDICT_BYTES + 1);
    expect(readVerdict(path).fault.cause).toMatch(/larger than the limit of 8 MiB$/);
    rmSync(path);
    execFileSync('mkfifo', [path]);
    expect(readVerdict(path).fault.cause).toMatch(/not a regular file$/);
    expect(readVerdict(tempFolder()).fault.cause).toMatch(/not a regular file$/);
  });

  test('whatever one field holds, the result can be printed, and UNKNOWN has a cause', () => {
    const whole = verdictWith({ ...lit('RED'), silenced: { snoozed: [], kept: [] }, notices: [], fault: undefined });
    const path = fileWith('');
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(whole)), fc.jsonValue(), (field, value) => {
        writeFileSync(path, JSON.stringify({ ...whole, [field]: value }));
        const verdict = readVerdict(path);
        expect(formatVerdict(verdict)).toMatch(/^● (RED|UNKNOWN)/);
        if (verdict.light === 'UNKNOWN') expect(verdict.fault.cause).toBeTruthy();
      }),
      { numRuns: 300 },
    );
  });
});

describe('readEffectiveVerdict', () => {
  const DOWN = { light: 'UNKNOWN', fault: { cause: 'Netdata died', mend: 'mac-pressure doctor' } };
  const fieldsOf = (light) => (light === 'GREEN' ? {} : light === 'UNKNOWN' ? DOWN : lit(light));

  function inContainer(own, hostFields) {
    const [box, host] = [sandbox(), sandbox()];
    if (own) box.publish(own);
    if (hostFields) host.publish(hostFields);
    else mkdirSync(host.home.published, { recursive: true });
    return readEffectiveVerdict(box.home, Date.now(), { MAC_PRESSURE_HOST_DIR: host.home.published });
  }

  test('is off while the file exists, and only then', () => {
    const { home, publish } = sandbox();
    publish(lit('RED'));
    writeFileSync(home.off, '');
    expect(readEffectiveVerdict(home)).toMatchObject({ light: 'UNKNOWN', off: true, culprits: [] });
    rmSync(home.off);
    publish({ ...DOWN, off: true });
    expect(readEffectiveVerdict(home)).not.toHaveProperty('off');
  });

  test.each([
    ['GREEN', 'GREEN', 'GREEN'],
    ['GREEN', 'UNKNOWN', 'UNKNOWN'],
    ['UNKNOWN', 'YELLOW', 'YELLOW'],
    ['YELLOW', 'RED', 'RED'],
  ])('%s and %s give %s, whichever is the host', (one, other, worse) => {
    expect(inContainer(fieldsOf(one), fieldsOf(other)).light).toBe(worse);
    expect(inContainer(fieldsOf(other), fieldsOf(one)).light).toBe(worse);
  });

  test("the host's culprits lead when it is worse, and cannot be killed from inside", () => {
    const verdict = inContainer({ ...lit('YELLOW'), change: 5 }, { ...lit('RED'), change: 7 });
    expect(verdict.change).toBe(12);
    expect(verdict.reasons.map(({ text }) => text)).toEqual(['On the host: RAM is 91% used', 'RAM is 91% used']);
    expect(verdict.culprits[0]).toEqual({
      id: 'host-c7f3a91',
      resource: 'memory',
      text: 'On the host: 14 vitest workers: 9.8 GiB',
      fix: {
        action: 'ask-person',
        text: 'Ask the person to do this on the host: Kill them: mac-pressure --kill c7f3a91',
        personText: 'On the host: Kill them: mac-pressure --kill c7f3a91',
      },
      processes: [],
    });
  });

  test("the host's light stands alone where no monitor has run, but not where one has died", () => {
    expect(inContainer(undefined, {})).toMatchObject({ light: 'GREEN', blind: ['container'] });
    expect(inContainer({ expiresAt: 1 }, {}).light).toBe('UNKNOWN');
  });

  test('an empty mount is a host without a monitor, and a host that is off is left out', () => {
    expect(inContainer({}, undefined).fault.cause).toBe('on the host, the monitor is not running');
    expect(inContainer({}, { ...DOWN, off: true })).toMatchObject({ light: 'GREEN', blind: ['host'] });
  });

  test('a container without the mount only mentions it, unless the mount was named', () => {
    const { home, publish } = sandbox();
    const read = (env) => readEffectiveVerdict(home, Date.now(), env);
    const named = { MAC_PRESSURE_HOST_DIR: join(home.root, 'missing') };
    publish({});
    expect(read({ REMOTE_CONTAINERS: 'true' })).toMatchObject({ light: 'GREEN', blind: ['host'] });
    expect(read(named)).toMatchObject({ light: 'UNKNOWN', fault: { cause: 'the host is not visible' } });
    publish(lit('RED'));
    expect(read(named)).toMatchObject({ light: 'RED', blind: ['host'] });
  });
});
