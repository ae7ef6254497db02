#!/bin/bash
# Bash becomes the last command of its line, so what it started before is then a child of the job.
. "$(dirname "$0")/../box.sh"
bash -c 'python3 hold.py 300 6 >said & sleep 1; mac-pressure run --max-memory 100MiB -- sleep 3' || fault 'stopped for a sibling'
within 10 grep -q finished said && ok spared || fault 'the sibling was ended'
