#!/bin/bash
# A supervised command under `timeout` reads its terminal, and a stop does not hang up on a kept job in its pane,
# nor end the services of an agent that it leaves running.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; mkfifo never
echo 'export CLAUDECODE=1 CLAUDE_PID=$$; (sleep 200 & echo $! >"$1.job"); read -r line; echo "$line" >"$1.read"; read <>never' >agent
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise:
  checkEvery: 300ms
  startGap: 0
  services:
    db: { command: [sh, -c, 'echo \$\$ >db.pid; exec sleep 200'], cwd: $T }
  agents:
    plain: { command: [claude, agent, plain], cwd: $T }
    timed: { command: [timeout, 8h, claude, agent, timed], cwd: $T }
    script: { command: [sh, -c, 'exec timeout 8h claude agent script'], cwd: $T }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
for name in plain timed script; do
  within 30 test -s "$name.job" || broken "not started: $(cat log)"
  tmux -S ~/.mac-pressure/supervise/tmux.sock send-keys -t "$name:" hello Enter
  within 20 test -s "$name.read" || fault "$name cannot read its terminal"
  mac-pressure keep "$(cat "$name.job")" >>log || broken "not kept: $(cat log)"
  mac-pressure supervise stop "$name" >>log 2>&1 && fault "$name was stopped: $(cat log)"
  alive "$(cat "$name.job")" || fault "the kept job of $name was ended: $(cat log)"
done
mac-pressure supervise stop >>log 2>&1 && fault "all were stopped: $(cat log)"
alive "$(cat db.pid)" || fault "the service was ended under its agents: $(cat log)"
ok kept
