// `sh` drops variables whose names are not its own kind, and sets some, such as PWD. Linux still shows what the
// launcher was given, so the command can get that back.

/** What `env` needs to turn `current` back into `given`. Only the difference, since arguments are public. */
export function restoringWords(given: string[], current: string[]): string[] {
  if (given.length === 0) return [];
  const namesOf = (entries: string[]): string[] => entries.flatMap((entry) => /^([^=]+)=/.exec(entry)?.[1] ?? []);
  const givenNames = namesOf(given);
  const added = namesOf(current).filter((name) => !givenNames.includes(name));
  const lost = given.filter((entry) => entry.indexOf('=') > 0 && !current.includes(entry));
  return [...added.flatMap((name) => ['-u', name]), '--', ...lost];
}
