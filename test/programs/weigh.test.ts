import fc from 'fast-check';
import { expect, test } from 'vitest';
import { weighCommand } from '../../src/clients/recognise.ts';
import { shellWord } from '../../src/core/safe-text.ts';
import { MAX_COMMAND_CHARS } from '../../src/programs/weigh.ts';

const linesOf = (text) => text.trim().split(/\s*\n\s*| {2,}/);

const HEAVY = linesOf(String.raw`
  cd x && FOO=1 pnpm -r test    npm test    npm t    npm ci    npm i -D vitest    npm run build    npm run test:unit
  npm -w web run build    npm --prefix web install    npm run --silent e2e    npm exec -- vitest    npm run dev
  pnpm --filter web build    pnpm -F=web test    pnpm -w install    pnpm exec tsc -b    pnpm vitest run    pnpm dlx jest
  yarn    yarn --frozen-lockfile    yarn workspace web build    yarn workspaces foreach -A -j 4 run test    bun test
  npx -y vitest@3 run    npx --package typescript tsc    npx -c 'npm test'    npx playwright test    npx next build
  ./node_modules/.bin/jest    node node_modules/vitest/vitest.mjs run    node --test    node --run build    deno task test
  turbo run build    nx affected -t test    tsc --noEmit    vite build    node scripts/build.mjs    corepack pnpm install
  docker build .    docker run -h db postgres    docker compose -f a.yml up -d    docker --context x buildx build .
  docker-compose up    podman pull alpine    docker container start db    docker exec -w /app web pytest    colima start
  cargo build --release    cargo +nightly test    cargo t    go test ./...    go -C api build    go mod download
  make    make -j 8    make -C lib all    make clean all    make -j$(nproc) CC=clang    cmake --build out    ninja -C out
  ./gradlew assembleDebug    mvn -q clean package    sbt test    bazel test //...    dotnet build    swift build
  xcodebuild -scheme App    xcrun xcodebuild test    flutter build ios    mix test    g++ -O2 main.cc    clang-17 a.c
  pytest -x    pytest -v    python3.12 -m pytest    python -u -m pip install torch    uv run --with x pytest    uv sync
  uv pip install x    poetry run python -m unittest    python manage.py test    conda env create    tox    .venv/bin/pytest
  bundle exec rspec    bundle    bin/rails test    composer install    php artisan test    brew install x    just test
  sudo -u ci apt-get -y install x    ./build.sh    bash scripts/run-tests.sh    ffmpeg -i a.mov b.mp4    ollama run llama3
  claude -p "do it"    codex exec hi    gemini -p hi    npx @anthropic-ai/claude-code -p hi    npx @openai/codex exec hi
  time npm test    /usr/bin/time -f %M nice -n 5 make    env -u X A=1 cargo test    timeout -s KILL 5m go test
  ls | xargs -n 1 -P 4 pytest    nohup npm test >log 2>&1 &    caffeinate -i make    flock /tmp/l make    command make
  bash -lc 'cd x; npm test'    bash -euo pipefail -c "make"    sh -c "sh -c 'make'"    eval "npm test"    watch -n 5 make    bash -Eec 'npm test'
  (cd x; make)    { make; }    out=$(npm test)    echo "result: $(make)"    diff <(make) x    true || make    ! make
  if make; then :; fi    for d in a b; do make -C $d; done    case $x in a) make;; esac    >log 2>&1 make    "npm" 'test'
  n\pm test    A="b c" B=$(date) make    a=(1 2) make    find . -name x -exec make \;    bash <<< 'make'    echo a#b; make
  concurrently "npm:test" "ls"    mac-pressure run -- ls; make    mac-pressure wait && npm test    echo $((1 << 2)); make
  python -m build    pre-commit run --all-files    ((cd x; make) | tail)    out=$((cd x; make) 2>&1)
`);

const LIGHT = linesOf(String.raw`
  git commit -m "fix build"    git commit -m 'npm test; make'    echo npm test    grep -r "docker build" .    cat Makefile
  ls build test    cd build    rm -rf build    test -f x    /usr/bin/test -f x    install -m 644 a b    which make
  command -v docker    man make    git checkout test    vim build.sh    cat scripts/test.sh    mkdir -p dist    echo \; make
  npm --version    npm -v    npm test --help    npm ls    npm view jest    npm run    npm run lint    npm run clean:build
  npm uninstall jest    pnpm why vitest    pnpm --filter test list    yarn info jest    yarn -v    npx prettier --check .
  tsc -v    tsc --version    vitest --help    pytest --collect-only    cargo --version    cargo fmt    cargo build -h
  go version    go env    make clean    make -n    make -C lib help    ./gradlew tasks    mvn -v    cmake --version
  docker ps    docker logs build    docker stop test    docker compose down    docker compose -p up ps    docker image ls
  docker exec db ls    pip list    pip show pytest    uv run python hello.py    brew list    ollama list    claude mcp list
  python -c "import pytest"    node -e "make"    node server.js    bash -n build.sh    bash -c 'echo make'    sudo ls
  ls # npm test    echo '$(make)'    echo "\$(make)"    ls > make    make() { ls; }    CMD="npm test"    a=(npm test)
  for make in a b; do ls; done    case $x in make) ls;; esac    ssh host make    find . -name make    mac-pressure --json
  constructor    npm constructor    __proto__ x    xcrun --find clang    xcodebuild -list    timeout 5    cat <<< make
  python -m build --help    pre-commit install    ((make += (1)))    echo $((make))
`);

test.each(HEAVY)('heavy: %s', (line) => expect(weighCommand(line)).toBe('heavy'));
test.each(LIGHT)('light: %s', (line) => expect(weighCommand(line)).toBe('light'));

test.each([
  ['ls\nmake', 'heavy'],
  ['npm \\\n  test', 'heavy'],
  ['echo `make`', 'heavy'],
  ['cat > notes <<EOF\nnpm test\nEOF', 'light'],
  ["cat <<-'END' | wc\n\tmake\n\tEND\nmake", 'heavy'],
  ['bash <<EOF\nmake\nEOF', 'heavy'],
  ["python3 - <<'EOF'\nimport pytest\nEOF", 'light'],
  ["python3 <<'EOF'\nopen('a/test.py')\nEOF", 'light'],
  ["git commit -m \"$(cat <<'EOF'\nDon't break (it)\nmake the build pass\nEOF\n)\"", 'light'],
  ["# don't\nmake", 'heavy'],
  ['', 'light'],
  ['cd x && mac-pressure run --memory 2GiB -- npm test', 'admitted'],
  ['/opt/bin/mac-pressure batch jobs.yaml', 'admitted'],
])('%j is %s', (line, weight) => expect(weighCommand(line)).toBe(weight));

test('text past the limit is not looked at', () => {
  expect(weighCommand(`${' '.repeat(MAX_COMMAND_CHARS - 4)}make`)).toBe('heavy');
  expect(weighCommand(`${' '.repeat(MAX_COMMAND_CHARS)}make`)).toBe('light');
});

test.each([
  '$(',
  '(',
  '"$(',
  '`',
  '${',
  "$'",
  'sudo ',
  'eval ',
  '<<a ',
  'a=',
  '1',
  '\\',
  'pnpm recursive ',
  'a;',
  '-a',
])('a line of nothing but %j gets an answer', (piece) =>
  expect(weighCommand(piece.repeat(MAX_COMMAND_CHARS))).toBe('light'),
);

const anyLine = fc.constantFrom(...HEAVY, ...LIGHT);

test('quoted text is data, whatever it holds', () => {
  fc.assert(fc.property(fc.oneof(anyLine, fc.string()), (text) => weighCommand(`echo ${shellWord(text)}`) === 'light'));
});

test('a wrapper does not change the weight', () => {
  const wrap = fc.constantFrom(
    (line) => `bash -c ${shellWord(line)}`,
    (line) => `(${line}\n)`,
    (line) => `cd x && env A=1 timeout 9 sh -ec ${shellWord(line)} | tail`,
    (line) => `sh <<'END'\n${line}\nEND`,
  );
  fc.assert(
    fc.property(anyLine, wrap, (line, wrapped) => weighCommand(wrapped(line)) === weighCommand(line)),
    { numRuns: 1000 },
  );
});
