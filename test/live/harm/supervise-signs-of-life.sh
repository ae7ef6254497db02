#!/bin/bash
# After one heartbeat, a program that prints, computes or is typed in is not taken for hung. One that does nothing is.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
cat >agent.py <<'PY'
import os, sys, termios, time
os.utime(os.environ['MAC_PRESSURE_HEARTBEAT'])
modes = termios.tcgetattr(0); modes[3] &= ~termios.ECHO; termios.tcsetattr(0, termios.TCSANOW, modes)
for _ in range(500):
    if sys.argv[1] == 'prints': print('step', flush=True)
    if sys.argv[1] == 'computes': sum(range(5 * 10**6))
    if sys.argv[1] == 'reads': input()
    time.sleep(.2)
PY
# A terminal's access time moves only every 8 s.
echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 500ms, startGap: 0, staleAfter: 12s, staleChecks: 1, agents: {" >~/.mac-pressure/config.yaml
for name in prints computes reads hangs; do echo "  $name: { command: [python3, agent.py, $name], cwd: $T },"; done >>~/.mac-pressure/config.yaml
echo '  } }' >>~/.mac-pressure/config.yaml
mac-pressure supervise >log 2>&1 &
within 30 grep -q 'reads: started' log || broken "not started: $(cat log)"
export TMUX_TMPDIR=$T; tmux new -d -s person 'mac-pressure supervise attach reads'
while tmux send -t =person: word Enter; do sleep 1; done &
judged() { [ "$(grep -cE 'it hung|not restarted' log)" -ge 4 ]; }
within 60 judged || broken "not all were judged: $(cat log)"
grep -E '(prints|computes|reads): it hung' log && fault 'a living agent was ended'
grep -q 'hangs: it hung' log || fault "a hung agent was left: $(cat log)"
ok "$(cat log)"
