#!/bin/bash
# Two headless browsers burn CPU. The one that no script drives is named, and the light goes out when it is ended.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
cat >burn.py <<'PY'
import sys, time
end = time.time() + 200
while time.time() < end: sum(range(500000)); time.sleep(float(sys.argv[1]))
PY
cat >drive.py <<'PY'
import subprocess
subprocess.Popen(['headless_shell', 'burn.py', '0.01']); exec(open('burn.py').read())
PY
mkdir -p "$HOME/.mac-pressure/health.d"
printf '%s\n' 'alarm: mac_pressure_unused_cpu' 'on: mac_pressure.unused' 'component: cpu' 'lookup: min -30s of cpu' 'every: 2s' \
  'warn: $this > 5' >"$HOME/.mac-pressure/health.d/sooner.conf"
program headless_shell; monitor
python3 drive.py 0.2 &
headless_shell burn.py 0.01 & forgotten=$!
within 100 has_culprit || fault 'no browser is named'
[ "$(verdict | json 'v.culprits.flatMap((c) => c.processes.map((p) => p.pid)).join()')" = $forgotten ] || fault "$(verdict)"
says '"action":"ask-person"' || fault 'it is not left to the person'
kill $forgotten
within 30 says '"light":"GREEN"' && ok 'named, and then dark' || fault 'still lit'
