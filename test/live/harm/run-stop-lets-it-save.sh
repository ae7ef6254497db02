#!/bin/bash
# A stop waits for a save that is under way, runs a trap that tidies up, and returns only after that.
. "$(dirname "$0")/../box.sh"
cat >train.py <<'PY'
import os, signal, subprocess, sys, time
name, state = sys.argv[1], b'x' * (40 << 20)
def save(*_):
    with open(name + '.part', 'w') as file:
        copy = bytearray(state) * (3 if name == 'copies' else 0)
        for _ in range(40): file.write('x' * 900); file.flush(); print(end='.', flush=True); time.sleep(.1)
    os.rename(name + '.part', name + '.saved'); sys.exit(1)
for number in (signal.SIGINT, signal.SIGTERM): signal.signal(number, save)
if name == 'copies': subprocess.run('python3 hold.py 300 20 40'.split()); time.sleep(20)
held = [time.sleep(.1) or b'x' * (4 << 20) for _ in range(75)]
PY
leak='python3 hold.py 300 20 40'
stopped() { local name=$1; shift
  mac-pressure run --memory 1MiB --max-memory 120MiB -- "$@" >"$name.said" 2>&1
  grep -q 'emergency stop' "$name.said" && [ -e "$name.saved" ] || echo "$name: $(cat "$name.said")" >>lost
}
stopped grower sh -c 'python3 train.py grower; exit $?' &
stopped teed bash -c 'python3 train.py teed | tee log; exit $?' &
stopped trapped bash -c 'trap "mv trapped.part stump" EXIT; python3 train.py trapped; echo' &
stopped copies python3 train.py copies &
stopped exits bash -c "trap 'touch exits.saved; exit' INT TERM; $leak; echo" &
stopped dash sh -c "trap 'touch dash.saved' EXIT INT TERM; $leak; echo" &
stopped launcher timeout 100 bash -c "trap 'sleep 2; touch launcher.saved' EXIT; $leak; echo" &
wait
[ -e lost ] && fault "$(cat lost)" || ok saved
