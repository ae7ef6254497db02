#!/bin/bash
# At a deadline a job behind a launcher hears one TERM, and leaves no restarted worker. On Ctrl-C a worker that ignores it may finish.
. "$(dirname "$0")/../box.sh"
cat >counts.py <<'PY'
import signal, time
heard = []
signal.signal(signal.SIGTERM, lambda *_: heard.append(1))
while not heard: time.sleep(.01)
time.sleep(1); print(len(heard), file=open('heard', 'a'))
PY
echo '{ "scripts": { "test": "exec python3 counts.py" } }' >package.json
printf -- '- { command: %s, deadline: 4s }\n' 'npm test' 'timeout 50 python3 counts.py' >jobs.yaml
npm_config_update_notifier=false mac-pressure batch jobs.yaml >said 2>&1
[ "$(xargs <heard)" = '1 1' ] || fault "heard TERM $(xargs <heard) times: $(cat said)"

echo "const start = () => require('child_process').spawn('sleep', ['77']).on('exit', start); start();
process.on('SIGTERM', () => setTimeout(process.exit, 500));" >restarts.js
echo '- { command: node restarts.js, deadline: 3s }' >restarts.yaml
mac-pressure batch restarts.yaml >said 2>&1
pgrep -fx 'sleep 77' && fault "a restarted worker outlived the deadline: $(cat said)"

cat >pool.py <<'PY'
import os, signal, time
if os.fork(): time.sleep(30)
signal.signal(signal.SIGINT, signal.SIG_IGN); open('up', 'w'); time.sleep(3); open('finished', 'w')
PY
echo '- [python3, pool.py]' >pool.yaml
set -m; mac-pressure batch pool.yaml >said 2>&1 &
within 30 test -e up || broken "$(cat said)"
kill -INT $!; wait
[ -e finished ] && ok once || fault "the worker was ended: $(cat said)"
