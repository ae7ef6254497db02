// A job gets its caller's environment, which is not ours: bin/mac-pressure keeps NODE_OPTIONS and the like from our
// Node, and its shell drops variables whose names are not shell names and sets others, such as PWD.
//
// Under `run` that shell stays alive and becomes the job, so we can read from Linux what it was given, and tell it
// what to put back. Under `batch` it has replaced itself with us, so it hands over what we lack in one variable.

/** For `run`: the arguments with which `env` turns `current` into `given`. Only the difference, since `ps` shows them. */
export function restoringWords(given: string[], current: string[]): string[] {
  if (given.length === 0) return [];
  const namesOf = (entries: string[]): string[] => entries.flatMap((entry) => /^([^=]+)=/.exec(entry)?.[1] ?? []);
  const givenNames = namesOf(given);
  const added = namesOf(current).filter((name) => !givenNames.includes(name));
  const lost = given.filter((entry) => entry.indexOf('=') > 0 && !current.includes(entry));
  return [...added.flatMap((name) => ['-u', name]), '--', ...lost];
}

/** For `batch`. The variable holds NAME=VALUE entries, each ended by a zero byte, in base64. */
export function callerEnvironment(): NodeJS.ProcessEnv {
  const { MAC_PRESSURE_WITHHELD = '', ...env } = process.env;
  const withheld = Buffer.from(MAC_PRESSURE_WITHHELD, 'base64').toString();
  for (const [, name = '', value] of withheld.matchAll(/([^=\0]+)=([^\0]*)/g)) env[name] = value;
  return env;
}
