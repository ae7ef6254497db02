#!/bin/bash
# Past the budget the younger job is paused, but not inside a transaction, for which the database's other users would not wait.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; echo 'run: {budget: 60MiB, watchEvery: 200ms}' >~/.mac-pressure/config.yaml
cat >import.py <<'PY'
import sqlite3, time
db = sqlite3.connect('db'); db.execute('create table t(x)'); db.execute('insert into t values(1)')
rows = b'x' * (100 << 20); time.sleep(3); db.commit(); open('committed', 'w'); time.sleep(20)
PY
mac-pressure run --memory 1MiB -- sh -c 'touch began; sleep 30' & within 10 test -e began || broken 'no older job'
mac-pressure run --memory 1MiB -- python3 import.py & job=$!
within 15 test -e committed || fault 'it was paused in its transaction'
within 10 paused $job && ok 'paused after it' || broken 'it was never paused'
