#!/bin/bash
# Only an agent's tests, builds and searches get a raised OOM score, and it is put back where it no longer belongs.
. "$(dirname "$0")/../box.sh"
program vitest jest pytest mocha ffmpeg redis-server
score() { cat "/proc/$(cat "$1.pid")/oom_score_adj"; }
is() { [ "$(score "$1" 2>/dev/null)" = "$2" ]; }
cat >starts-a-server.py <<'PY'
import subprocess, time
while open('/proc/self/oom_score_adj').read().strip() == '50': time.sleep(.1)
open('server.pid', 'w').write(str(subprocess.Popen(['redis-server', 'hold.py', '4', '200']).pid))
time.sleep(200)
PY
echo 50 >/proc/self/oom_score_adj; monitor
vitest hold.py 4 200 & echo $! >persons.pid
session 'echo $$ >agent.pid
  vitest hold.py 4 200 & echo $! >test.pid
  ffmpeg hold.py 4 200 & echo $! >encoder.pid
  nohup pytest hold.py 4 200 >/dev/null 2>&1 & echo $! >detached.pid
  choom -n 1000 -- mocha hold.py 4 200 & echo $! >higher.pid
  jest starts-a-server.py & echo $! >starter.pid
  wait' &
within 40 is test 987 || fault "the test has $(score test)"
within 40 is server 50 || fault "the server that a test started has $(score server)"
for name in persons agent encoder detached; do is $name 50 || fault "$name has $(score $name)"; done
is higher 1000 || fault 'a higher score was lowered'
mac-pressure keep "$(cat test.pid)" || broken 'keep failed'
within 30 is test 50 || fault "the kept test has $(score test)"
is starter 987 || fault "the other test has $(score starter)"
kill "$MONITOR"
within 20 is starter 50 && ok 'raised, and put back' || fault 'the score outlived the monitor'
