#!/bin/bash
# A script runs a client, takes a long step of its own, and starts the next client, which is slow to fire its first hook.
. "$(dirname "$0")/../box.sh"
mkfifo never; mkdir -p ~/.mac-pressure
cat >agent <<AGENT
read -t 3 <>never
'$P/hooks/mac-pressure-hook' --client claude --event PostToolUse </dev/null >/dev/null
echo "\$1" >>tasks
AGENT
printf 'claude agent 1\nsleep 18\nclaude agent 2\nsleep 100\n' >night.sh
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 500ms, startGap: 0, backoff: 1s, staleAfter: 10s, agents: { night: { command: [bash, night.sh], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
has_two() { [ "$(wc -l <tasks)" -ge 2 ]; } 2>/dev/null
within 90 has_two || broken "no second task: $(cat log)"
[ "$(xargs <tasks)" = '1 2' ] || fault "the tasks were $(xargs <tasks): $(cat log)"
ok 'each task once'
