import { readdirSync, readFileSync } from 'node:fs';

/** Most of their tests work on made-up readings and files. */
const FOLDERS =
  'brake cli clients core history hooks monitor netdata notify programs rules scenarios sessions setup signals store verdict';
/** Signs that a file has real processes, or changes a module. no-processes.ts stops one that shows none of them. */
const NEEDS_ITS_OWN =
  /child_process|execa|\bstartProcess|\bsandbox\(|process\.(kill|on)|vi\.(mock|spyOn)|\/stand-in-(session|mac|linux|machine|notifier)|\bRelay\b|install-box|main-job|support\/terminal/;

/** The test files that may follow one another in one worker, which then loads and warms up the source only once. */
export const sharedFiles = FOLDERS.split(' ')
  .flatMap((folder) =>
    readdirSync(new URL(`../${folder}`, import.meta.url), { recursive: true }).map((name) => `${folder}/${name}`),
  )
  .filter((path) => path.endsWith('.test.ts'))
  .filter((path) => !NEEDS_ITS_OWN.test(readFileSync(new URL(`../${path}`, import.meta.url), 'utf8')))
  .map((path) => `test/${path}`);
