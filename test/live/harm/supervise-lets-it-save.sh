#!/bin/bash
# A service behind any wrapper gets its terminal and its time to save after TERM, and the wrapper takes no further step.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
cat >store.py <<'PY'
import signal, sys, termios, time
def save(*_):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    termios.tcsetattr(0, termios.TCSANOW, termios.tcgetattr(0)) if sys.stdin.isatty() else None
    time.sleep(1); print('saving', flush=True); open(sys.argv[1] + '.saved', 'w'); sys.exit()
signal.signal(signal.SIGTERM, save); open(sys.argv[1] + '.up', 'w'); time.sleep(200)
PY
printf '#!/usr/bin/env bash\npython3 store.py script\ntouch went-on\n' >start; chmod +x start
printf '#!/usr/bin/env bash\ntrap "trap - TERM; kill 0" TERM\npython3 store.py group & wait\n' >group; chmod +x group
echo '{ "scripts": { "start": "python3 store.py npm" } }' >package.json
printf 'serve:\n\tpython3 store.py make; touch went-on\nserve-timed:\n\tpython3 store.py timeout; touch went-on\n' >Makefile
echo 'import signal, subprocess, sys; signal.signal(signal.SIGHUP, lambda *_: None); subprocess.run(sys.argv[1:]); open("went-on", "w")' >launch.py
echo 'export CLAUDECODE=1 CLAUDE_PID=$$; nohup sleep 200 >/dev/null 2>&1 & echo $! >"$1.spared"; read <>never' >agent; mkfifo never
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise:
  checkEvery: 300ms
  startGap: 0
  agents:
    behind-sh: { command: [sh, -c, 'claude agent sh || touch went-on'], cwd: $T }
    behind-python: { command: [python3, launch.py, claude, agent, python], cwd: $T }
    behind-both: { command: [sh, -c, 'python3 store.py beside & python3 launch.py claude agent both; touch went-on'], cwd: $T }
  services:
    script: { command: [./start], cwd: $T }
    group: { command: [./group], cwd: $T }
    line: { command: [sh, -c, 'python3 store.py line; touch went-on'], cwd: $T }
    npm: { command: [npm, start], cwd: $T }
    make: { command: [make, serve], cwd: $T }
    python: { command: [python3, launch.py, python3, store.py, python], cwd: $T }
    timeout: { command: [timeout, 8h, make, serve-timed], cwd: $T }
    exec: { command: [sh, -c, 'exec nohup python3 store.py exec'], cwd: $T }" >~/.mac-pressure/config.yaml
services='script group line npm make python timeout exec beside'
all_up() { for name in $services; do [ -e "$name.up" ] || return; done; [ -s sh.spared ] && [ -s python.spared ] && [ -s both.spared ]; }
mac-pressure supervise >log 2>&1 &
within 90 all_up || broken "not started: $(cat log)"
mac-pressure supervise stop --force >>log || fault "not stopped: $(cat log)"
for name in sh python both; do alive "$(cat "$name.spared")" || fault "a detached job behind $name was ended: $(cat log)"; done
[ -e went-on ] && fault 'a wrapper took its next step'
for name in $services; do [ -e "$name.saved" ] || fault "$name did not save: $(cat log)"; done
ok saved
