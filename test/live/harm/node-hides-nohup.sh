#!/bin/bash
# Node wipes out the trace of nohup. Test runs under it need consent all the same, and plain ones need none.
. "$(dirname "$0")/../box.sh"
mkdir -p node_modules/.bin; ln -s "$P/node_modules/vitest/vitest.mjs" node_modules/.bin/vitest
printf '#!/usr/bin/env node\nfs = require("fs"); fs.writeFileSync(process.argv[2] + ".pid", `${process.pid}`); setTimeout(() => {}, 2e5)\n' >node_modules/.bin/jest
chmod +x node_modules/.bin/jest
echo 'import fs from "fs"; test("slow", () => { fs.writeFileSync(process.env.NAME + ".pid", `${process.pid}`); return new Promise((done) => setTimeout(done, 15e4)); }, 2e5)' >a.test.mjs
echo '{ "scripts": { "test": "jest npm", "later": "nohup npx jest task &" } }' >package.json
echo 'nohup npx jest script &' >later.sh
printf 'all:\n\tnohup npx jest make &\n' >Makefile
cat >lines <<'SH'
nice nohup npx jest nice &
env X=1 nohup node_modules/.bin/jest env &
sh -c 'nohup npx jest sh >/dev/null 2>&1 &'
nohup bash -c 'npx jest errors' 2>results &
sh later.sh
make
npm run later
NAME=vitest npx vitest run --globals
NAME=worker timeout 150 node_modules/.bin/vitest run --globals &
npm test
node_modules/.bin/jest bin &
timeout 150 npx jest timeout
SH
kept='errors nice env sh script make task' plain='vitest worker npm bin timeout'
started() { for name in $kept $plain; do [ -s "$name.pid" ] || return; done; }
cat >agent <<'SH'
[ -e session ] && read <>never
export CLAUDECODE=1 CLAUDE_PID=$$; echo $$ >session
while read -r line; do setsid bash -c "$line" </dev/null >/dev/null 2>&1 & sleep 1.2; done <lines
read <>never
SH
mkfifo never; mkdir -p ~/.mac-pressure
echo "run: { agentSettle: 1s, minAvailable: 0 }
supervise: { checkEvery: 500ms, backoff: 1s, startGap: 0, agents: { a: { command: [claude, agent], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 90 started || broken "only $(echo ./*.pid)"
kill -KILL "$(ps -o ppid= -p "$(cat worker.pid)" | tr -d ' ')"
for name in $kept $plain; do alive "$(cat "$name.pid")" || broken "$name has ended by itself"; done
kill -KILL "$(cat session)"
within 30 grep -q restarted log || broken "no restart: $(cat log)"
for name in $kept; do alive "$(cat "$name.pid")" || wrong+=" ended:$name"; done
for name in $plain; do alive "$(cat "$name.pid")" && wrong+=" left:$name"; done
[ -z "${wrong-}" ] && ok 'spared and ended' || fault "$wrong"
