#!/bin/bash
# A service behind a wrapper gets its time to save after TERM, and the wrapper takes no further step.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
cat >store.py <<'PY'
import signal, sys, time
def save(*_): time.sleep(1); print('saving'); open(sys.argv[1] + '.saved', 'w'); sys.exit()
signal.signal(signal.SIGTERM, save); open(sys.argv[1] + '.up', 'w'); time.sleep(100)
PY
printf '#!/usr/bin/env bash\npython3 store.py a\ntouch went-on\n' >start; chmod +x start
echo '{ "scripts": { "start": "python3 store.py c" } }' >package.json
echo 'export CLAUDECODE=1 CLAUDE_PID=$$; nohup sleep 100 >/dev/null 2>&1 & echo $! >spared; read <>never' >agent; mkfifo never
echo "run: { agentSettle: 1s, minAvailable: 0 }
supervise: { checkEvery: 500ms, startGap: 0, agents: { e: { command: [sh, -c, 'claude agent || touch went-on'], cwd: $T } },
  services: { a: { command: [./start], cwd: $T },
  b: { command: [sh, -c, 'python3 store.py b; touch went-on'], cwd: $T }, c: { command: [npm, start], cwd: $T },
  d: { command: [sh, -c, 'exec nohup python3 store.py d'], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 40 test -e a.up -a -e b.up -a -e c.up -a -e d.up -a -s spared || broken "not started: $(cat log)"
mac-pressure supervise stop >>log || fault "not stopped: $(cat log)"
alive "$(cat spared)" || fault 'a detached job was ended'
[ -e went-on ] && fault 'a wrapper took its next step'
[ -e a.saved ] && [ -e b.saved ] && [ -e c.saved ] && [ -e d.saved ] && ok saved || fault "only $(echo ./*.saved): $(cat log)"
