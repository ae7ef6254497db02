#!/bin/bash
# A start script saves in a trap for TERM, which a shell runs only once its server has ended. The trap needs its helper.
# The script may be behind make and another script, and its trap need not exit.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
echo 'sleep 200 & trap "sleep 1; kill $! && echo saved >>$1.saved; exit" TERM; touch $1.up; python3 hold.py 4 200; touch went-on' >start.sh
echo 'trap "echo saved >>$1.saved" TERM; touch $1.up; python3 hold.py 4 200; echo stopped' >no-exit.sh
echo 'bash start.sh $1; touch went-on' >outer.sh; printf 'all:\n\tbash outer.sh make\n' >Makefile
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise:
  checkEvery: 300ms
  startGap: 0
  services:
    bash: { command: [bash, start.sh, bash], cwd: $T }
    make: { command: [make], cwd: $T }
    no-exit: { command: [bash, no-exit.sh, no-exit], cwd: $T }
    dash: { command: [dash, start.sh, dash], cwd: $T }" >~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 60 test -e bash.up -a -e make.up -a -e no-exit.up -a -e dash.up || broken "not started: $(cat log)"
sleep 1; timeout 40 mac-pressure supervise stop >>log || fault "not stopped: $(cat log)"
[ -e went-on ] && fault 'a script took its next step'
[ "$(cat {bash,dash,make,no-exit}.saved | xargs)" = 'saved saved saved saved' ] && ok saved || fault "a trap did not run once: $(cat log)"
