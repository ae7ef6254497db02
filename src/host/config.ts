import { type Config, configSchema } from '../model/config/schema.ts';
import { badInput, messageOf } from '../model/errors.ts';
import { tryReadText } from './files.ts';
import type { Home } from './home.ts';

export const defaultConfig = (): Config => configSchema.parse({});

/** This host's policy. Throws bad input that names the file, the place and the cause. */
export async function loadConfig(home: Home): Promise<Config> {
  const text = tryReadText(home.config);
  if (text === undefined) return defaultConfig();
  const { parse } = await import('yaml');
  try {
    return configSchema.parse(parse(text) ?? {});
  } catch (error) {
    throw badInput(`${home.config}: ${messageOf(error)}`);
  }
}
