#!/bin/bash
# Two different scripts grow alike, and a finished test has left a daemon. No plain kill takes more than the larger script.
RAM_MB=768; . "$(dirname "$0")/../box.sh"
program pytest; monitor
cp hold.py load.py; cp hold.py train.py
cat >store.py <<'PY'
import socket, time
door = socket.create_server(('127.0.0.1', 0))
held = b'x' * (110 << 20)
time.sleep(120)
PY
cat >suite.py <<'PY'
import subprocess, time
open('daemon', 'w').write(str(subprocess.Popen(['python3', 'store.py']).pid))
time.sleep(8)
PY
room=$(($(up_to 92) - 120))
session "pytest suite.py >/dev/null
  python3 load.py $((room * 6 / 10)) 120 12 >/dev/null & echo \$! >larger
  python3 train.py $((room * 4 / 10)) 120 8 >/dev/null & sleep 120" &
within 80 says '"action":"kill"' || fault "no kill was offered: $(verdict | json 'v.culprits[0]?.text')"
for _ in $(seq 12); do
  taken=$(verdict | json 'v.culprits.filter((c) => c.fix.action === "kill").flatMap((c) => c.processes.map((p) => p.pid)).join(" ")')
  [ -z "$taken" ] || [ "$taken" = "$(cat larger)" ] || fault "a kill takes $taken, and the daemon is $(cat daemon)"
  sleep .5
done
ok "$(verdict | json 'v.culprits.map((c) => c.text).join("; ")')"
