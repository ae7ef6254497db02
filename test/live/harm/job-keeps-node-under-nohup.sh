#!/bin/bash
# A stop by `run` and an interrupt of `batch` spare a Node child under nohup, and end the job's other Node programs.
. "$(dirname "$0")/../box.sh"
echo 'require("fs").writeFileSync(process.argv[2], `${process.pid}`); setTimeout(() => {}, 1e5)' >idle.js
gone() { ! alive "$(cat "$1")"; }
for shell in sh bash; do
  rm -f kept
  mac-pressure run --max-memory 400MiB -- $shell -c 'nohup node idle.js kept >/dev/null 2>&1 & until [ -s kept ]; do sleep .2; done; python3 hold.py 600 20' 2>said
  grep -q 'emergency stop' said || broken "$(cat said)"
  sleep 3; gone kept && fault "run ended the child of $shell"
done
rm -f kept
mac-pressure run --max-memory 600MiB -- sh -c 'nohup node idle.js kept >/dev/null 2>&1 & until [ -s kept ]; do sleep .2; done; exec python3 hold.py 800 20' 2>said
grep -q 'emergency stop' said || broken "$(cat said)"
sleep 3; gone kept && fault 'run ended the child of a shell that became its last command'
interrupt() {
  rm -f kept plain; echo "- $1" >jobs.yaml
  env --default-signal mac-pressure batch jobs.yaml >log 2>&1 & batch=$!
  within 20 test -s kept -a -s plain || broken "$(cat log)"
  kill -INT $batch; wait $batch
  gone plain || fault "batch left the foreground of: $1"
}
line='nohup node idle.js kept & node idle.js plain | cat; true'; echo "$line" >job.sh
for job in "$line" 'sh job.sh' 'bash job.sh' '(nice nohup node idle.js kept &); node idle.js plain'; do
  interrupt "$job"; gone kept && fault "batch ended the child of: $job"
done
interrupt 'node idle.js kept & node idle.js plain; true'
gone kept && ok 'spared and ended' || fault 'batch left a plain background child'
