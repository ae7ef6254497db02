#!/bin/bash
# A kill lets a left test tear its fixtures down, and a database that waits on TERM close on INT.
. "$(dirname "$0")/../box.sh"
cat >test_a.py <<'PY'
import time, unittest
class Case(unittest.TestCase):
    def test(self):
        try: time.sleep(120)
        finally: open('restored', 'w')
PY
cat >store.py <<'PY'
import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: None)
signal.signal(signal.SIGINT, lambda *_: sys.exit(open('closed', 'w').close())); time.sleep(120)
PY
monitor; program postgres
session 'set -m; python3 -m unittest >/dev/null 2>&1 & echo $! >test; postgres store.py >/dev/null 2>&1 & echo $! >store; sleep 3'
is_listed() { mac-pressure --kill "$(cat test)" "$(cat store)" --confirmed --dry-run >said 2>&1; }
within 60 is_listed || broken "$(cat said)"
mac-pressure --kill "$(cat test)" "$(cat store)" --confirmed >said 2>&1 || fault "not ended: $(cat said)"
[ -e restored ] && [ -e closed ] && ok tidy || fault "only $(ls restored closed): $(cat said)"
