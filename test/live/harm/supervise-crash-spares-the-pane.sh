#!/bin/bash
# A crash hangs up on nothing that was at work in the pane, and a restart starts no second copy of it.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; mkfifo never
cat >train.py <<'PY'
import os, sys, time
open(sys.argv[1] + '.jobs', 'a').write(f'{os.getpid()}\n')
while not os.path.exists('enough'): print('a step', flush=True); time.sleep(.1)
open(sys.argv[1] + '.saved', 'w')
PY
crash='echo $$ >>$1.starts; read <>never'
echo "export CLAUDECODE=1 CLAUDE_PID=\$\$; if [ ! -e \$1.jobs ]; then python3 train.py \$1 & fi; $crash" >agent
echo "python3 train.py \$1 & exec claude -c '$crash' - \$1" >script.sh
echo "timeout 99 python3 train.py \$1 & $crash" >timed.sh
echo "setsid python3 train.py \$1 >/dev/null & $crash" >apart.sh
echo "sleep 100 & $crash" >idle.sh
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 300ms, startGap: 0, backoff: 100ms, agents: {
  own: { command: [claude, agent, own], cwd: $T }, script: { command: [bash, script.sh, script], cwd: $T },
  timed: { command: [bash, timed.sh, timed], cwd: $T }, idle: { command: [bash, idle.sh, idle], cwd: $T },
  apart: { command: [bash, apart.sh, apart], cwd: $T }, ended: { command: [bash, script.sh, ended], cwd: $T } } }" >~/.mac-pressure/config.yaml
monitor; mac-pressure supervise >>log 2>&1 &
has_starts() { [ "$(wc -l <"$1.starts")" = "$2" ]; } 2>/dev/null
for name in own script timed apart ended; do within 30 test -s $name.jobs || broken "not started: $(cat log)"; done
sleep 6 # The monitor then knows whose children they are.
kill -KILL $(cat ./*.starts)
for name in own idle; do within 30 has_starts $name 2 || fault "$name was not restarted: $(cat log)"; done
sleep 2
for name in own script timed apart ended; do
  [ "$(wc -l <$name.jobs)" = 1 ] || fault "the job of $name was started again: $(cat log)"
  alive "$(cat $name.jobs)" || fault "the job of $name was ended: $(cat log)"
done
mac-pressure supervise stop ended >>log && fault "a stop hung up on the job: $(cat log)"
mac-pressure supervise stop ended --force >>log && ! alive "$(cat ended.jobs)" || fault "--force left the job: $(cat log)"
touch enough
for name in own script timed apart; do within 10 test -e $name.saved || fault "the job of $name did not finish"; done
for name in script timed apart; do within 30 has_starts $name 2 || fault "$name stays down: $(cat log)"; done
ok "$(cat log)"
