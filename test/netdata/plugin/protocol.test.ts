import { expect, test } from 'vitest';
import { ChartWriter, chartDefinitions } from '../../../src/netdata/plugin/protocol.ts';
import { sampleAt } from '../../support/netdata.ts';

const framesOf = (text, id) => text.match(new RegExp(`BEGIN mac_pressure.${id}\\b[^]*?END\n`, 'g'));

test("defines each system's own charts, with titles that cannot end their quotes", () => {
  expect(chartDefinitions('linux')).toContain(
    "\nCHART mac_pressure.ram '' 'RAM in use' '% of RAM' 'memory' mac_pressure.ram line 101 1 'store_first' mac_pressure ''\nDIMENSION used '' absolute 1 1000\nCHART",
  );
  expect(chartDefinitions('linux')).not.toContain('kernel_pressure');
  expect(chartDefinitions('darwin')).toContain(
    "CLABEL slot 'mac_pressure.hog_1' 1\nCLABEL process 'none' 1\nCLABEL_COMMIT\n",
  );
  for (const line of chartDefinitions('darwin').match(/^CHART.*/gm)) expect(line.match(/'/g)).toHaveLength(12);
});

test.for([
  [1.2346, ' 1235'],
  [0, ' 0'],
  [-2, ' -2000'],
  [null, ''],
  [NaN, ''],
  [1e21, ''],
])('sends %s as =%s', ([used, text]) => {
  const lines = new ChartWriter('linux').lines(sampleAt(0, { ram: { used } }));
  expect(framesOf(lines, 'ram')).toEqual([`BEGIN mac_pressure.ram\nSET used =${text}\nEND\n`]);
});

test('fills short gaps, and neither long ones nor a clock set back', () => {
  const writer = new ChartWriter('linux');
  const frames = [100, 100.5, 101, 103, 107, 112, 50].map((second) =>
    framesOf(writer.lines(sampleAt(0, {}), second * 1000), 'ram'),
  );
  expect(frames.map(({ length }) => length)).toEqual([1, 1, 1, 2, 4, 1, 1]);
  expect(frames[3][0]).toBe('BEGIN mac_pressure.ram 1000000\nSET used =\nEND\n');
});

test('names the process that a chart follows when it changes, as safe text', () => {
  const writer = new ChartWriter('linux');
  const sample = { ...sampleAt(0, {}), subjects: { 'mac_pressure.hog_1': "a'\nDISABLE" } };
  expect(writer.lines(sample)).toMatch(/: a__DISABLE' .*\n.*\nCLABEL process 'a__DISABLE' 1\n/);
  expect(writer.lines(sample)).toMatch(/^((BEGIN|SET|END).*\n)+$/);
});
