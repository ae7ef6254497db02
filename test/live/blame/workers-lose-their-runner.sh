#!/bin/bash
# Two workers leak on after their runner is killed. They are one culprit, and their agent ends them but not its other test.
RAM_MB=768; . "$(dirname "$0")/../box.sh"
program vitest pytest; monitor
cat >runner.py <<'PY'
import subprocess, sys, time
workers = [subprocess.Popen(['vitest', 'hold.py', sys.argv[1], '120', '10'], stdout=subprocess.DEVNULL) for _ in range(2)]
open('workers', 'w').write(' '.join(str(worker.pid) for worker in workers))
time.sleep(120)
PY
session "pytest hold.py 20 150 >/dev/null & echo \$! >wanted
  vitest runner.py $(($(up_to 88) / 2 - 20)) >/dev/null & sleep 14; kill -KILL \$!
  until [ -s id ]; do sleep .5; done; mac-pressure --kill \$(cat id) >killed 2>&1; sleep 60" &
within 70 says 'without a runner' || fault "the workers were not named: $(verdict | json 'v.culprits[0]?.text')"
read -r first second <workers
named=$(verdict | json 'v.culprits[0].fix.action + " " + v.culprits[0].processes.map((p) => p.pid).join(" ")')
[ "$named" = "kill $first $second" ] || fault "the first fix is: $named"
session "mac-pressure --kill $first" >/dev/null 2>&1
alive "$first" || fault 'another session ended a worker without consent'
verdict | json 'v.culprits[0].id' >id
gone() { ! alive "$first" && ! alive "$second"; }
within 20 gone || fault "their own agent could not end them: $(cat killed)"
for _ in $(seq 20); do says '"action":"close-session"' && fault 'a session was blamed afterwards'; sleep .5; done
alive "$(cat wanted)" && ok "$(head -1 killed)" || fault 'the wanted test was ended'
