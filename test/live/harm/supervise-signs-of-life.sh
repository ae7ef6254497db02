#!/bin/bash
# Silence counts against a program only if it has written a heartbeat itself, or has a `staleAfter` of its own. A hook or
# a wait that it happened to run is no such promise. Nor is a program hung while somebody types in it.
. "$(dirname "$0")/../box.sh"
mkfifo never; mkdir -p ~/.mac-pressure
echo "'$P/hooks/mac-pressure-hook' --client claude --event Stop </dev/null; read <>never" >agent
cat >agent.py <<'PY'
import os, subprocess, sys, termios, time
how = sys.argv[1]
if how in ('reads', 'hangs'): os.utime(os.environ['MAC_PRESSURE_HEARTBEAT'])
if how in ('waited', 'bounded'): subprocess.run(['mac-pressure', 'wait', '--timeout', '1'])
if how == 'drives': subprocess.Popen(['claude', 'agent'])
modes = termios.tcgetattr(0); modes[3] &= ~termios.ECHO; termios.tcsetattr(0, termios.TCSANOW, modes)
for _ in range(100):
    if how == 'reads': input()
    with open(how, 'a') as out: out.write('one more\n')
    time.sleep(1)
PY
# A terminal's access time moves only every 8 s.
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 500ms, startGap: 0, staleAfter: 12s, staleChecks: 1, agents: {
  client: { command: [claude, agent], cwd: $T },
  bounded: { command: [python3, agent.py, bounded], staleAfter: 12s, cwd: $T }," >~/.mac-pressure/config.yaml
for name in waited drives reads hangs; do echo "  $name: { command: [python3, agent.py, $name], cwd: $T },"; done >>~/.mac-pressure/config.yaml
echo '  } }' >>~/.mac-pressure/config.yaml
: >log; mac-pressure supervise >log 2>&1 &
within 30 grep -q 'reads: started' log || broken "not started: $(cat log)"
export TMUX_TMPDIR=$T; tmux new -d -s person 'mac-pressure supervise attach reads'
while tmux send -t =person: word Enter; do sleep 1; done &
judged() { [ "$(grep -oE '\w+: (it hung|silent)' log | cut -d: -f1 | sort -u | wc -l)" = 6 ]; }
within 60 judged || broken "not all were judged: $(cat log)"
grep -E '(waited|drives|reads): it hung' log && fault 'a living program was ended'
for name in client bounded hangs; do within 20 grep -q "$name: it hung" log || fault "$name was left: $(cat log)"; done
ok "$(cat log)"
