#!/bin/bash
# An agent that has done its task is not given it again, and one that waits for its model is not shed.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure ~/.claude/sessions; mkfifo never
cat >agent <<SH
echo \$\$ >>\$1.starts; [ \$1 = exits ] && exit
touch -a -d '1 hour ago' "\$(tty)"
echo "{ \"pid\": \$\$, \"sessionId\": \"\$1\", \"cwd\": \"$T\", \"startedAt\": \$(date +%s%3N), \"status\": \"\$1\" }" >~/.claude/sessions/\$\$.json
'$P/hooks/mac-pressure-hook' --client claude --event Stop </dev/null; read <>never
SH
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { shedAt: yellow, checkEvery: 500ms, startGap: 0, shedGap: 0, backoff: 100ms, staleAfter: 3s, staleChecks: 1, agents: {
  busy: { command: [claude, agent, busy], cwd: $T, staleAfter: 0 },
  idle: { command: [claude, agent, idle], cwd: $T }, exits: { command: [claude, agent, exits], cwd: $T } } }" >~/.mac-pressure/config.yaml
monitor; : >log; mac-pressure supervise >log 2>&1 &
within 40 grep -qE 'idle: (it hung|silent)' log || broken "not judged: $(cat log)"
grep -q 'idle: .*waits for you' log || fault "an agent at its prompt was taken for hung: $(cat log)"
mac-pressure supervise pause; mac-pressure supervise resume
python3 hold.py "$(up_to 93)" 60 & hog=$!
within 60 grep -qE 'busy: (not shed|it was stopped)' log || broken "no shedding: $(cat log)"
kill $hog; alive "$(cat busy.starts)" || fault "a turn was cut short: $(cat log)"
grep -q 'busy: .*middle of a turn' log || broken "held for another reason: $(cat log)"
[ "$(cat ./*.starts | wc -l)" = 3 ] || fault "a task was begun again: $(cat log)"
ok "$(cat log; mac-pressure supervise status)"
