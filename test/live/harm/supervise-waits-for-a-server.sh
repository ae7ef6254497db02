#!/bin/bash
# An agent fires no hook while its MCP server works on one long call, at next to no CPU. With a still server it is hung.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
mkfifo never; mkdir -p ~/.mac-pressure
cat >mcp-server.py <<'PY'
import sys, time
while sys.argv[1] == 'works': open('/dev/zero').read(64); time.sleep(2)
sys.stdin.read()
PY
echo "'$P/hooks/mac-pressure-hook' --client claude --event Stop </dev/null; coproc { exec python3 mcp-server.py \$1; }; read <>never" >agent
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 500ms, startGap: 0, staleAfter: 10s, staleChecks: 1, agents: {
  works: { command: [claude, agent, works], cwd: $T }, still: { command: [claude, agent, still], cwd: $T } } }" >~/.mac-pressure/config.yaml
: >log; mac-pressure supervise >log 2>&1 &
within 60 grep -q 'still: it hung' log || fault "a hung agent was left: $(cat log)"
sleep 6; grep 'works: it hung' log && fault 'the call was cut short'
ok "$(cat log)"
