#!/bin/bash
# A start script's detached job is not started again after a hang or a stop. A helper that only waits holds off no restart.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; mkfifo never
cat >agent <<SH
echo \$\$ >>\$1.starts; touch -a -d '1 hour ago' "\$(tty)"
[ \$1 = client ] && setsid -f python3 hold.py 0 100 >/dev/null
'$P/hooks/mac-pressure-hook' --client claude --event Stop </dev/null; read <>never
SH
echo 'nohup python3 hold.py 0 100 >/dev/null 2>&1 & echo $! >>$1.jobs; claude agent $1; exit' >job.sh
echo 'tmux has-session || tmux new-session -d; exec claude agent $1' >tmux.sh
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 300ms, startGap: 0, backoff: 100ms, staleAfter: 0, staleChecks: 1, agents: {
  stopped: { command: [bash, job.sh, stopped], cwd: $T }, tmux: { command: [bash, tmux.sh, tmux], cwd: $T },
  client: { command: [claude, agent, client], cwd: $T }, hung: { command: [bash, job.sh, hung], cwd: $T, staleAfter: 2s } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >>log 2>&1 &
is_restarted() { [ "$(wc -l <"$1.starts")" -gt 1 ]; }
within 40 test -s hung.starts || broken "not started: $(cat log)"
kill -KILL $(cat tmux.starts client.starts)
mac-pressure supervise stop stopped && mac-pressure supervise resume stopped
for name in hung stopped; do
  within 40 grep -qE "$name: (restarted|down)" log || broken "$name was not judged: $(cat log)"
  grep -q "$name: restarted" log && fault "the job of $name was started again: $(cat log)"
done
grep -q 'Without its exit hooks' log && fault "a client was killed to spare its script's job: $(cat log)"
for name in tmux client; do within 20 is_restarted $name || fault "$name stays down: $(cat log)"; done
kill "$(cat hung.jobs)"
mac-pressure supervise stop stopped --force && mac-pressure supervise resume stopped
for name in hung stopped; do within 30 is_restarted $name || fault "$name stays down: $(cat log)"; done
ok "$(cat log)"
