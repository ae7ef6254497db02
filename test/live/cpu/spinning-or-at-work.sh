#!/bin/bash
# Of a session's busy commands, those that poll or flood its output are runaways, and a pipeline is not. `keep` ends the alert.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
cat >loop.py <<'PY'
import hashlib, os, sys, time
flag = os.open('loop.py', os.O_RDONLY)
step = {
    'poll': lambda: os.pread(flag, 8, 0),
    'flood': lambda: (sum(range(20000)), os.write(1, b'connection refused, trying again ' * 8 + b'\n')),
    'stage': lambda: hashlib.pbkdf2_hmac('sha256', os.read(0, 4096), b'', 2000),
}[sys.argv[1]]
# At most a third of a core.
began = time.time()
while time.time() < began + 200:
    step()
    if time.process_time() > (time.time() - began) / 3: time.sleep(0.05)
PY
program poller flooder stage
export CLAUDE_CODE_TMPDIR="$T/tmp"; tasks=$T/tmp/claude-$UID/-shop/1/tasks; mkdir -p "$tasks"
# Low enough for a machine that has other work.
mkdir -p "$HOME/.mac-pressure/health.d"; printf 'runaway.yellow = 3\nrunaway.for = 30\n' >"$HOME/.mac-pressure/health.d/bars.conf"
monitor
session "set -m; cat /dev/zero | stage loop.py stage & poller loop.py poll & echo \$! >pid
  flooder loop.py flood >$tasks/a.output & sleep 200" &
named() { verdict | grep -o '"culprits":.*"blind"' | grep -oE '"name":"[a-z]+"' | cut -d'"' -f4 | sort | paste -sd,; }
names() { [ "$(named)" = "$1" ]; }
within 110 names flooder,poller || fault "the runaways are: $(named)"
says "mac-pressure keep $(cat pid) " || fault 'keep is not offered'
mac-pressure keep "$(cat pid)"
within 20 names flooder && ok 'only the loops were named' || fault "after keep, the runaways are: $(named)"
