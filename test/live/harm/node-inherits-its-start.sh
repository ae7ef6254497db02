#!/bin/bash
# Only bash and zsh write `_`. A test that has inherited it, through a `nohup` that nobody saw, needs consent.
. "$(dirname "$0")/../box.sh"
mkdir -p node_modules/.bin; PATH=$T/node_modules/.bin:$PATH
cat >node_modules/.bin/jest <<'JS'
#!/usr/bin/env node
require('fs').writeFileSync(`${process.argv[2]}.pid`, `${process.pid}`); setTimeout(() => {}, 2e5);
JS
cat >node_modules/.bin/mocha <<'JS'
#!/usr/bin/env node
require('child_process').execSync(`nohup ${process.argv.slice(2).join(' ')} >/dev/null 2>&1 &`);
JS
cp node_modules/.bin/mocha bin/yarn; chmod +x node_modules/.bin/* bin/yarn
echo '{ "scripts": { "test": "mocha npx jest script", "test:unit": "jest npm" } }' >package.json
cat >lines <<'SH'
mocha jest tool
yarn jest starter
npx mocha jest npx
npm test
jest bin &
npx jest exec &
npm run test:unit &
SH
kept='tool starter npx script' plain='bin exec npm'
started() { for name in $kept $plain; do [ -s "$name.pid" ] || return; done; }
cat >agent <<'SH'
[ -e session ] && read <>never
export CLAUDECODE=1 CLAUDE_PID=$$; echo $$ >session
while read -r line; do setsid bash -c "$line" </dev/null >/dev/null 2>&1; done <lines
touch ready; read <>never
SH
mkfifo never; mkdir -p ~/.mac-pressure
echo "run: { agentSettle: 1s, minAvailable: 0 }
supervise: { checkEvery: 500ms, backoff: 1s, startGap: 0, agents: { a: { command: [claude, agent], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 90 started && within 10 test -e ready || broken "only $(echo ./*.pid)"
kill -KILL "$(cat session)"
within 30 grep -q restarted log || broken "no restart: $(cat log)"
for name in $kept; do alive "$(cat "$name.pid")" || wrong+=" ended:$name"; done
for name in $plain; do alive "$(cat "$name.pid")" && wrong+=" left:$name"; done
[ -z "${wrong-}" ] && ok 'spared and ended' || fault "$wrong"
