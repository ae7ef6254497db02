import { BuiltinEngine } from './builtin/engine.ts';
import type { Engine, EngineOptions } from './engine.ts';

function startBuiltin({ rules, os }: EngineOptions): Engine {
  const engine = new BuiltinEngine(rules, os);
  return {
    feed: (sample) => engine.feed(sample),
    report: () => engine.report(),
    setRules: (next) => engine.setRules(next),
    setFleet: () => {},
    notices: () => [],
    stop: async () => {},
  };
}

export async function startEngine(options: EngineOptions): Promise<Engine> {
  return startBuiltin(options);
}
