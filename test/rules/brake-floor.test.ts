import { expect, test } from 'vitest';
import { MiB } from '../../src/core/units.ts';
import { floorBytesIn } from '../../src/protect/pause/pause-step.ts';
import { BuiltinEngine } from '../../src/rules/engine/engine.ts';
import { parseLayers } from '../../src/rules/parser/layers.ts';
import { shippedLayer } from '../../src/rules/parser/load.ts';
import { chartsWith } from './play-story.ts';

test.for([
  ['', [128, 400, 1024]],
  ['brake.floor = 10', [256, 800, 2048]],
  ['brake.floor = 0', [0, 0, 0]],
])("with %j the brake's floor on a small, a middling and a large machine is %j MiB", ([text, wanted]) => {
  const { rules } = parseLayers([shippedLayer(), { 'bars.conf': text }]);
  const floors = [1024, 8000, 65_536].map((total) => {
    const engine = new BuiltinEngine(rules, 'linux');
    engine.feed({ at: 1e12, charts: chartsWith({ 'memory.total': total }) });
    return floorBytesIn(engine.report()) / MiB;
  });
  expect(floors).toEqual(wanted);
});
