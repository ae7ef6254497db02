#!/bin/bash
# The person's queue runs each job with its sender's variables. That makes the job the agent's, and not the queue.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; monitor
cat >jobs.py <<'PY'
import json, os, subprocess, sys, time
while not os.path.exists('sent'): time.sleep(.2)
subprocess.run(sys.argv[1:], env=json.load(open('job.json'))); time.sleep(200)
PY
python3 jobs.py ffmpeg hold.py "$(up_to 88)" 100 & queue=$!
export -f within says verdict
session 'node -p "JSON.stringify(process.env)" >job.json; touch sent; within 10 pgrep ffmpeg; job=$(pgrep ffmpeg)
  within 60 says "\"pid\":$job," || exit 2
  mac-pressure --kill $job --whole-line 2>said; mac-pressure --kill $job --only; exit 0' || broken 'no culprit'
alive $queue || fault 'the agent ended the queue unasked'
grep -q "did not start python3 $queue" said || fault "it said: $(cat said)"
pgrep ffmpeg && fault 'the agent could not end its own job' || ok spared
