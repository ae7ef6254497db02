#!/bin/bash
# A client's exit hook takes longer than the grace. The client ends its hooks when it dies, and bounds them itself.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; mkfifo never
cat >agent <<'SH'
trap 'sh -c "sleep 4; kill -0 $$ && touch saved"; exit' TERM; touch up; while :; do read -t .2 <>never; done
SH
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 300ms, stopGrace: 1s, agents: { a: { command: [claude, agent], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 60 test -e up || broken "not started: $(cat log)"
mac-pressure supervise stop >>log || fault "not stopped: $(cat log)"
[ -e saved ] && ok saved || fault "the exit hook was cut short: $(cat log)"
