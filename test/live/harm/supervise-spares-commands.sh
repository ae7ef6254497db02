#!/bin/bash
# A silent unit is not ended while a job of its start script runs, or a command of a program with its own heartbeat file.
. "$(dirname "$0")/../box.sh"
mkfifo never; mkdir -p ~/.mac-pressure
client="claude -c 'touch \"\$MAC_PRESSURE_HEARTBEAT\"; read <>never'"
echo "python3 hold.py 0 100 >train.log 2>&1 & $client" >beside.sh
echo "$client | tee client.log" >alone.sh
echo 'touch "$MAC_PRESSURE_HEARTBEAT"; sleep 100; git push' >script.sh
echo 'import subprocess, sys, time; open(sys.argv[1], "w"); sys.argv[2:] and subprocess.run(sys.argv[2:]); time.sleep(100)' >loop.py
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise:
  { checkEvery: 500ms, startGap: 0, staleAfter: 4s, staleChecks: 1, agents: {
    beside: { command: [bash, beside.sh], cwd: $T },
    alone: { command: [bash, alone.sh], cwd: $T },
    step: { command: [python3, loop.py, step.beat, python3, hold.py, '0', '100'], heartbeat: step.beat, cwd: $T },
    later: { command: [python3, loop.py, later.beat, sh, -c, 'sleep 100 && git push'], heartbeat: later.beat, cwd: $T },
    script: { command: [bash, script.sh], cwd: $T },
    stuck: { command: [python3, loop.py, stuck.beat], heartbeat: stuck.beat, cwd: $T } } }" >~/.mac-pressure/config.yaml
: >log; mac-pressure supervise >log 2>&1 &
judged() { grep -qE '(beside|step|later|script): it hung' log || [ "$(grep -oE '(beside|step|later|script): silent.*is running|(alone|stuck): it hung' log | cut -d: -f1 | sort -u | wc -l)" = 6 ]; }
within 60 judged || fault "not all were judged rightly: $(cat log)"
grep -E '(beside|step|later|script): it hung' log && fault 'a running command was ended'
ok spared
