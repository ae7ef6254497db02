#!/bin/bash
# A service that saves through a pipeline: each later stage finishes on the end of its input, and one that stays is ended.
# Behind a program that just dies, a script does not take the part for the whole.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
cat >store.py <<'PY'
import signal, sys, time
def save(*_):
    signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(1); print('saved', flush=True); sys.exit()
signal.signal(signal.SIGTERM, save); open(sys.argv[1] + '.up', 'w'); time.sleep(200)
PY
echo 'import sys, time; text = sys.stdin.read(); time.sleep(3); print(text, end="")' >slow.py
echo 'import sys, time; print(sys.stdin.read(), end="", flush=True); time.sleep(200)' >stays.py
echo 'trap exit TERM; { python3 store.py trap; echo block >>went-on; } | gzip >trap.out; echo trap >>went-on' >trap.sh
echo 'mkfifo fifo; gzip <fifo >named.out & python3 store.py named >fifo' >named.sh
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise:
  checkEvery: 300ms
  startGap: 0
  stopGrace: 4s
  services:
    gzip: { command: [sh, -c, 'python3 store.py gzip | gzip >gzip.out; echo gzip >>went-on'], cwd: $T }
    slow: { command: [sh, -c, 'python3 store.py slow | python3 slow.py | gzip >slow.out'], cwd: $T }
    loop: { command: [bash, -c, 'python3 store.py loop | while read -r l; do echo \$l; done | gzip >loop.out'], cwd: $T }
    block: { command: [bash, -c, 'python3 store.py block | { gzip >part; mv part block.out; }'], cwd: $T }
    stays: { command: [sh, -c, 'python3 store.py stays | python3 stays.py | gzip >stays.out'], cwd: $T }
    dies: { command: [sh, -c, '{ echo saved; touch dies.up; exec sleep 200; } | gzip >dies.out'], cwd: $T }
    part: { command: [sh, -c, 'sleep 200 | { cat; echo part >>went-on; }'], cwd: $T }
    node: { command: [sh, -c, 'node -e \"setTimeout(() => {}, 2e5)\" | { cat; echo node >>went-on; }'], cwd: $T }
    trap: { command: [bash, trap.sh], cwd: $T }
    named: { command: [bash, named.sh], cwd: $T }
    above: { command: [bash, -c, 'exec gzip >above.out < <(python3 store.py above)'], cwd: $T }
    below: { command: [bash, -c, 'exec python3 store.py below > >(gzip >below.out)'], cwd: $T }" >~/.mac-pressure/config.yaml
services='gzip slow loop block stays dies trap named above below'
all_up() { for name in $services; do [ -e "$name.up" ] || return; done; }
mac-pressure supervise >log 2>&1 &
within 90 all_up || broken "not started: $(cat log)"
mac-pressure supervise stop >>log || fault "not stopped: $(cat log)"
[ -e went-on ] && fault "a script took its next step: $(cat went-on)"
lost=$(for name in $services; do [ "$(zcat "$name.out" 2>&1)" = saved ] || echo "$name"; done | xargs)
[ -z "$lost" ] && ok saved || fault "the save of $lost was cut: $(cat log)"
