#!/bin/bash
# A program that drives a client, as through an SDK, cannot be resumed as the client can. It is not hung while it
# computes, prints or writes, and it is not shed, even as a script.
# A client behind a mere wrapper is, and so is a driver that only waits.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
monitor; mkfifo never
cat >driver.py <<'PY'
import subprocess, sys, time
client = subprocess.Popen(['claude', 'agent'])
out = open(sys.argv[1], 'wb', 0)
for _ in range(2000):
    if sys.argv[1] == 'writes': out.write(b'x')
    if sys.argv[1] == 'computes': sum(range(500000))
    if sys.argv[1] == 'prints': print('uploaded one more', flush=True)
    time.sleep(.05)
PY
echo 'touch "$MAC_PRESSURE_HEARTBEAT"; read <>never' >agent
echo 'for task in 1 2; do claude agent; done; git push' >loop.sh; seq 2 >tasks
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise:
  { checkEvery: 500ms, startGap: 0, shedGap: 0, staleAfter: 4s, staleChecks: 1, agents: {
    quiet: { command: [python3, driver.py, waits], staleAfter: 0, cwd: $T },
    loop: { command: [bash, loop.sh], staleAfter: 0, cwd: $T },
    list: { command: [xargs, -a, tasks, -n1, claude, agent], staleAfter: 0, cwd: $T },
    wrapped: { command: [flock, lock, claude, agent], staleAfter: 0, cwd: $T },
    computes: { command: [python3, driver.py, computes], tier: keep, cwd: $T },
    prints: { command: [python3, driver.py, prints], tier: keep, cwd: $T },
    writes: { command: [python3, driver.py, writes], tier: keep, cwd: $T },
    waits: { command: [python3, driver.py, waits], tier: keep, cwd: $T } } }" >~/.mac-pressure/config.yaml
: >log; mac-pressure supervise >log 2>&1 &
judged() { [ "$(grep -oE '(computes|prints|writes): silent.*(is running|printing|writing)|(computes|prints|writes|waits): it hung' log | cut -d: -f1 | sort -u | wc -l)" = 4 ]; }
within 60 judged || fault "not all were judged: $(cat log)"
grep -E '(computes|prints|writes): it hung' log && fault 'a driver at work was ended'

mac-pressure supervise stop computes >/dev/null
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
