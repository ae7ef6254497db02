#!/bin/bash
# The supervisor ends no detached job, on a crash or a stop, and takes no agent that runs a quiet download for hung.
. "$(dirname "$0")/../box.sh"
program jest curl; mkfifo never; mkdir -p ~/.mac-pressure
cat >agent <<'SH'
export CLAUDECODE=1 CLAUDE_PID=$$; echo $$ >session; touch "$MAC_PRESSURE_HEARTBEAT"
nohup curl hold.py 0 100 >/dev/null 2>&1 & echo $! >>wanted
(setsid curl hold.py 0 100 >/dev/null 2>&1 & echo $! >>wanted)
(setsid jest hold.py 0 100 >/dev/null 2>&1 & echo $! >>tests)
setsid curl hold.py 0 100 >/dev/null 2>&1 & echo $! >download
read <>never
SH
echo "run: { agentSettle: 1s, minAvailable: 0 }
supervise: { checkEvery: 500ms, backoff: 1s, startGap: 0, staleAfter: 1s, agents: { a: { command: [claude, agent], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 30 grep -qE 'hung|not restarted' log || broken "no verdict on its silence: $(cat log)"
grep -q hung log && fault 'an agent with a download was taken for hung'
cat download >>wanted; kill -KILL "$(cat session)"
within 30 awk 'END { exit NR < 2 }' tests || broken "no restart: $(cat log)"
sleep 1
alive "$(head -1 tests)" && fault 'the test run of a crashed agent was left'
mac-pressure supervise stop >>log && fault "killed without its exit hooks, unasked: $(cat log)"
alive "$(cat session)" || fault "a refusal ended the agent: $(cat log)"
mac-pressure supervise stop --force >>log || fault "not stopped: $(cat log)"
sleep 1
while read -r pid; do
  alive "$pid" || fault "a detached job was ended: $(cat log)"
  grep -qE "Spared: .* $pid\b" ~/.mac-pressure/logs/crashes.jsonl || fault "$pid was not named: $(cat log)"
done <wanted
ok spared
