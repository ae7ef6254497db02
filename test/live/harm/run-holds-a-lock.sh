#!/bin/bash
# Another program fills memory, and two jobs that fit share a database. Paused in its transaction, one would fail the other.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
cat >crawl.py <<'PY'
import sqlite3,time
db=sqlite3.connect('db'); db.execute('create table t(x)')
for i in range(45): db.execute('insert into t values(1)'); db.commit(); time.sleep(.5)
PY
cat >import.py <<'PY'
import sqlite3,time,os
db=sqlite3.connect('db')
while not os.path.exists('go'): time.sleep(.1)
db.execute('insert into t values(2)'); rows=[]
for i in range(25): rows.append(b'x'*(4<<20)); time.sleep(.1)
db.commit()
PY
mac-pressure run -- python3 crawl.py & a=$!; sleep 2; mac-pressure run -- python3 import.py & b=$!; sleep 3
python3 hold.py "$(up_to 78)" 40 & sleep 7; touch go
wait $a && wait $b && ok finished || fault 'a job failed'
