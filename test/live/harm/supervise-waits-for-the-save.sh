#!/bin/bash
# A stop waits for a backup that a service begins as it leaves, a save that outlasts the grace, a quiet drain, and the
# step of a script whose trap only sets a flag.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
cat >store.py <<'PY'
import os, signal, subprocess, sys, time
name = sys.argv[1]
def save(*_):
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if name == 'backup': subprocess.Popen('sleep 3; touch backup.saved', shell=True); sys.exit()
    if name == 'drain': time.sleep(6.5)
    with open(name + '.part', 'w') as file:
        for _ in range(60 if name == 'long' else 0): file.write('x' * 900); file.flush(); time.sleep(.2)
    os.rename(name + '.part', name + '.saved'); sys.exit()
signal.signal(signal.SIGTERM, save); open(name + '.up', 'w'); time.sleep(200)
PY
echo "const c = require('child_process').spawn('python3', ['store.py', 'drain'], { stdio: 'inherit' });
process.on('SIGTERM', () => { c.kill(); process.exit(); });" >passes.js
echo 'trap "stop=1" TERM; touch step.up; python3 step.py && touch step.saved; rm step.py' >step.sh
printf '%s\n' 'import os, time' 'while not os.path.exists("told"): time.sleep(.1)' 'time.sleep(4)' >step.py
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 300ms, startGap: 0, stopGrace: 8s, services: { drain: { command: [node, passes.js], cwd: $T },
  backup: { command: [python3, store.py, backup], cwd: $T }, long: { command: [python3, store.py, long], cwd: $T },
  step: { command: [bash, step.sh], cwd: $T } } }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 60 test -e drain.up -a -e backup.up -a -e long.up -a -e step.up || broken "not started: $(cat log)"
touch told; mac-pressure supervise stop >>log || fault "not stopped: $(cat log)"
for name in drain backup long step; do [ -e "$name.saved" ] || fault "$name did not save: $(cat log)"; done
ok saved
