#!/bin/bash
# After a client's crash the supervisor ends a plain test run, and none of the work that only looks like one or a search.
. "$(dirname "$0")/../box.sh"
program bfs grep; mkdir vendor; mv bin/bfs .; mv bin/grep vendor; mkfifo never; mkdir -p ~/.mac-pressure; mount -t tmpfs none /dev/shm
mkdir -p node_modules/.bin; echo 'setTimeout(() => {}, 1e5)' | tee node_modules/.bin/playwright >node_modules/.bin/jest
cat >lines <<'SH'
node node_modules/.bin/playwright install --with-deps job1
timeout 2h nohup node node_modules/.bin/jest job2
env CI=1 nohup node node_modules/.bin/jest job3 2>&1 | tee log3 &
./bfs -c 'import time; time.sleep(100)' job4
$PWD/vendor/grep -c 'import time; time.sleep(100)' job5 >/dev/shm/subset
node node_modules/.bin/jest control
SH
cat >agent <<'SH'
[ -e session ] && read <>never
export CLAUDECODE=1 CLAUDE_PID=$$; echo $$ >session
while read -r line; do setsid bash -c "$line" </dev/null >/dev/null 2>&1 & sleep 1.2; done <lines
touch ready; read <>never
SH
echo "run: { agentSettle: 1s, minAvailable: 0 }
supervise: { checkEvery: 500ms, backoff: 1s, startGap: 0, agents: { a: { command: [claude, agent], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
runs() { pgrep -f "^[^ ]*(node|bfs|grep) .* $1\$" >/dev/null; }
within 40 test -e ready || broken "not started: $(cat log)"
for job in job{1..5} control; do within 10 runs "$job" || broken "no $job"; done
kill -KILL "$(cat session)"
within 30 grep -q restarted log || broken "no restart: $(cat log)"
runs control && fault "the test run was left: $(cat log)"
for job in job{1..5}; do runs "$job" || lost+=" $job"; done
[ -z "${lost-}" ] && ok spared || fault "ended:$lost"
