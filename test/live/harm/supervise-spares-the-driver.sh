#!/bin/bash
# A program that drives a client, as through an SDK, cannot be resumed as the client can. It is not shed, even as a
# script. A client behind a mere wrapper is.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
monitor; mkfifo never
echo 'import subprocess; subprocess.run(["claude", "agent"])' >driver.py
echo 'read <>never' >agent
echo 'for task in 1 2; do claude agent; done; git push' >loop.sh; seq 2 >tasks
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise:
  { checkEvery: 500ms, startGap: 0, shedGap: 0, agents: {
    quiet: { command: [python3, driver.py], cwd: $T },
    loop: { command: [bash, loop.sh], cwd: $T },
    list: { command: [xargs, -a, tasks, -n1, claude, agent], cwd: $T },
    wrapped: { command: [flock, lock, claude, agent], cwd: $T } } }" >~/.mac-pressure/config.yaml
: >log; mac-pressure supervise >log 2>&1 &
are_up() { [ "$(pgrep -cx claude)" = 4 ]; }
within 60 are_up || broken "not started: $(cat log)"
# A new pane counts as typed in.
for pane in $(ps -C claude -o tty= | grep pts); do touch -a -d '-5 min' "/dev/$pane"; done
python3 hold.py "$(up_to 96)" 100 100 &
is_shed() { grep -q "$1: it was stopped to free memory" log; }
within 90 is_shed wrapped || fault "the wrapped client was not shed: $(cat log)"
for driver in quiet loop list; do
  within 20 grep -qE "$driver: (not shed: (python3|bash|xargs)|it was stopped)" log || fault "$driver was not judged: $(cat log)"
  is_shed $driver && fault "$driver was shed"
done
ok spared
