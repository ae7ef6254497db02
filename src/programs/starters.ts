/** Tools that fetch a package and run it. */
export const PACKAGE_RUNNERS: ReadonlySet<string | undefined> = new Set(['npx', 'bunx', 'uvx', 'pnpx', 'pipx']);

/** Tools that only start the program that was asked for. */
export const STARTERS: ReadonlySet<string | undefined> = new Set([
  ...PACKAGE_RUNNERS,
  'npm',
  'pnpm',
  'yarn',
  'bun',
  'uv',
  'poetry',
]);
