// Swaps a new build in under running processes, which load their chunks lazily, by the names of the old build.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const MAX_RETIRED_FILES = 300;
const RETIRED_LIST = '.npmignore';

const isChunk = (name) => /-[A-Z0-9]{8}\.js$/.test(name);
const readIfAny = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

function replaceFile(path, text) {
  if (readIfAny(path) === text) return;
  writeFileSync(`${path}.${process.pid}.tmp`, text);
  renameSync(`${path}.${process.pid}.tmp`, path);
}

/** Chunks of earlier builds stay, newest first up to a bound, in a list that also keeps them out of the package. */
export function replaceBuild(folder, files) {
  mkdirSync(folder, { recursive: true });
  const chunksFirst = files.toSorted((a, b) => isChunk(b.path) - isChunk(a.path));
  for (const { path, text } of chunksFirst) replaceFile(join(folder, basename(path)), text);

  const current = new Set(files.map(({ path }) => basename(path)));
  const retiredBefore = readIfAny(join(folder, RETIRED_LIST)).split('\n');
  const retired = readdirSync(folder)
    .filter((name) => isChunk(name) && !current.has(name))
    .sort((a, b) => retiredBefore.indexOf(a) - retiredBefore.indexOf(b));
  for (const name of retired.splice(MAX_RETIRED_FILES)) rmSync(join(folder, name), { force: true });
  replaceFile(join(folder, RETIRED_LIST), retired.join('\n'));
}
