#!/bin/bash
# The shell of an ended session would take a test that was ended for one that failed.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program pytest; monitor; seq 1000 >data
session 'set -m; bash -c "pytest hold.py 190 200 || rm data" & sleep 12'
within 45 has_culprit
session "mac-pressure --kill $(pgrep -x pytest)"; sleep 1
[ -s data ] && ok spared || fault 'the line went on, and removed the data'
