#!/bin/bash
# A server that saves gets no second TERM after its parent has passed one on. One that waits on TERM gets INT before KILL,
# and KILL is named. A script whose trap goes on gets to its save.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
cat >store.py <<'PY'
import signal, sys, time
name = sys.argv[1]
def save(number, _):
    signal.signal(number, (lambda *_: sys.exit()) if name == 'counts' else signal.SIG_DFL)
    time.sleep(2); open(name + '.saved', 'w'); sys.exit()
signal.signal(signal.SIGTERM, signal.SIG_IGN if name in ('waits', 'deaf') else save)
signal.signal(signal.SIGINT, signal.SIG_IGN if name == 'deaf' else save)
open(name + '.up', 'w'); time.sleep(200)
PY
echo 'trap "kill 0" EXIT; python3 store.py group & wait' >group.sh
echo 'python3 store.py counts & trap "kill $!" TERM; wait' >counts.sh
cat >finally.py <<'PY'
import os, signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
try: open('finally.up', 'w'); time.sleep(200)
finally:
    with open('part', 'w'): time.sleep(2)
    os.rename('part', 'finally.saved')
PY
echo 'trap "kill 0" EXIT; sleep 200 & python3 finally.py' >finally.sh
echo 'trap "echo stopping" TERM; touch after.up; sleep 200; touch after.saved' >after.sh
echo "const c = require('child_process').spawn('python3', ['store.py', 'node'], { stdio: 'inherit' });
process.on('SIGTERM', () => { c.kill(); process.exit(); });" >passes.js
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise:
  checkEvery: 300ms
  startGap: 0
  stopGrace: 4s
  services:
    group: { command: [bash, group.sh], cwd: $T }
    counts: { command: [bash, counts.sh], cwd: $T }
    finally: { command: [bash, finally.sh], cwd: $T }
    after: { command: [bash, after.sh], cwd: $T }
    node: { command: [node, passes.js], cwd: $T }
    waits: { command: [python3, store.py, waits], cwd: $T }
    deaf: { command: [python3, store.py, deaf], cwd: $T }" >~/.mac-pressure/config.yaml
services='group counts finally after node waits'
all_up() { for name in $services deaf; do [ -e "$name.up" ] || return; done; }
mac-pressure supervise >log 2>&1 &
within 90 all_up || broken "not started: $(cat log)"
mac-pressure supervise stop >>log || fault "not stopped: $(cat log)"
for name in $services; do [ -e "$name.saved" ] || fault "$name did not save: $(cat log)"; done
[ "$(grep -c 'got KILL' log)" = 1 ] && ok saved || fault "KILL was not named once: $(cat log)"
