#!/bin/bash
# One unit tries something in tmux and tidies up with `tmux kill-server`. The other units must not notice.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
echo 'echo start >>worker.log; exec sleep 100' >worker.sh
echo 'tmux new -d sleep 50; tmux kill-server; touch tidied; exec sleep 100' >tester.sh
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 500ms, startGap: 0, backoff: 1s, services: { worker: { command: [sh, worker.sh], cwd: $T }, tester: { command: [sh, tester.sh], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 30 test -e tidied || fault "the tester was ended: $(cat log)"
sleep 4; [ "$(xargs <worker.log)" = start ] || fault "the worker was restarted: $(cat log)"
ok undisturbed
