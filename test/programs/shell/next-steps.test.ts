import { expect, test } from 'vitest';
import { shellWord } from '../../../src/core/safe-text.ts';
import { splitTitle } from '../../../src/process/launch.ts';
import { classify } from '../../../src/programs/classify.ts';
import { goesOnAfterLoop, hasStepsAfter } from '../../../src/programs/shell/next-steps.ts';

const SET_UP = `source /home/a/.claude/shell-snapshots/snapshot-bash-1.sh || true && { unalias -- which; } >/dev/null 2>&1 && ${'unset -v a b c; '.repeat(40)}`;
const onLinux = (line) => ['/bin/bash', '-c', line];
const onMac = (line) => splitTitle(onLinux(line).join(' ').replaceAll('\n', '\\012'), 'bash');
const asClaude = (line) => `${SET_UP} eval ${shellWord(line)} < /dev/null && pwd -P >| /tmp/cwd`;
const asGemini = (line) => `shopt -u dotglob\n(\n  trap 'jobs -p > "$f"' EXIT\n${line}\n)\n__code=$?\nexit $__code`;

test.for([
  ['pytest || rm data', true],
  ['npm test && git push', true],
  ['timeout 60 npx vitest run; ./deploy.sh', true],
  ['A=1 python3 -m pytest || git checkout .', true],
  ['pytest || : > data', true],
  ['pytest || > data', true],
  ['pytest; find . -delete', true],
  ['pytest; ls | xargs rm', true],
  ['pytest || python3 -c "clean()"', true],
  ['pytest; python test', true],
  ['pytest && tox -e release', true],
  ['cat <<EOF > data\n$(grep x big)\nEOF', true],
  ['$RUNNER || rm data', true],
  ["sh -c 'go test ./...' || rm data", true],
  ['grep -q x big && exit; rm data', true],
  ['for f in *; do rg -q x "$f" && continue; rm "$f"; done', true],
  ['grep -q x big\ntest "$?" = 0 || rm data', true],
  ['found=$(grep x big); echo "$found" > data', true],
  ['rm $(grep -L x *)', true],
  ['cat rows | python3 prune.py "$(grep x big.log)"', true],
  ['source ./ci.sh', true],
  ['. ci.sh; pytest', true],
  ["trap 'git checkout .' ERR; pytest", true],
  ['found=$(grep x big); grep -v "$found" all > data', true],
  ['uv run pytest || rm data; ls | grep data', true],
  ['bundle exec rspec || rm data; ls | grep data', true],
  ['$RUNNER || rm data; ls | grep data', true],
  ['for c in a b; do git reset --hard $c; pytest && break; done', true],
  ['for c in a b; do rm $c; done; pytest', false],
  ['uv sync && uv run pytest', false],
  ['pnpm vitest run | tail', false],
  ['chromium --headless x.html', false],
  ['source .venv/bin/activate && pytest a > a.log; pytest b >&2', false],
  ['pytest a; pytest b > b.log', true],
  ['pytest || echo failed >> results', true],
  ['pytest || echo failed &>> results', true],
  ['pytest || echo failed >& results', true],
  ['pytest || echo failed > /dev/shm/results', true],
  ["pytest || sh -c 'echo failed' > results", true],
  ['pytest; pwd > data; true', true],
  ['pytest && bash test', true],
  ['pytest && npx test', true],
  ['pytest; npm run test:deploy', true],
  ['pytest; tox exec -- deploy', true],
  ['source .env; pytest', true],
  ['cd shop && npm run build && npm test', false],
  ['pytest | python3 upload.py', true],
  ['pytest 2>&1 | tee log | tail -n 5', false],
  ['npx vitest run > log 2>&1; echo "exit $?"; tail log | grep FAIL', false],
  ['for n in 1 2 3; do vitest & done; wait', false],
  ['grep -r x . && echo found 2>/dev/null', false],
  ['grep -r x .; code=$?; exit $code', false],
])('whether %j has more to do after its test or search: %s', ([line, expected]) => {
  const launches = [line, asClaude(line), asGemini(line)].flatMap((wrapped) => [onLinux(wrapped), onMac(wrapped)]);
  expect(launches.map((argv) => !!classify({ executable: 'bash', argv }).isScript)).toEqual(
    launches.map(() => expected),
  );
});

test('a shell whose commands cannot all be read is a script', () => {
  const cut = `cat > t.py <<EOF\n${'x = 1\n'.repeat(3000)}`;
  for (const argv of [['bash'], ['sh', '-s'], onLinux(cut), onMac(cut)])
    expect(classify({ executable: 'bash', argv }).isScript).toBe(true);
});

test.for([
  ['for ((i = 0; i < 10 ** 9; i++)); do ((sum += i)); done; echo $sum >sum', true],
  ['text=$(<big); printf %s "$text" >copy; echo done', true],
  ['while :; do ((++n > 10 ** 9)) && { echo $n >found; exit; }; done', true],
  ['for n in 1 2; do (while :; do :; done) & done; npm test', false],
  ['for ((;;)); do :; done; deploy', false],
])('a busy shell may be at work in %j: %s', ([line, expected]) => {
  for (const text of [line, asClaude(line), asGemini(line)]) expect(goesOnAfterLoop(text)).toBe(expected);
});

test.for([
  ['for s in steps/*.py; do python3 "$s"; done', true],
  ['until python3 job.py >results; do sleep 1; done', true],
  ['./backup; rm input; exec "$@"', true],
  ['for f in a b; do echo $f; done; python3 job.py', false],
  ['cd app; "$@"', false],
])('whether %s has steps after python3 job.py: %s', ([line, expected]) => {
  expect(hasStepsAfter(line, ['python3', 'job.py'], [])).toBe(expected);
});
