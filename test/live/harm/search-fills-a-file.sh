#!/bin/bash
# Ended halfway, the search would leave a stump, and its script would put that in place of the data.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program grep; mv bin/grep .; monitor; seq 1000 >data
echo '$PWD/grep hold.py 190 200 | cut -d, -f1 >part && mv part data' >clean.sh
session 'set -m; bash clean.sh & sleep 12'
within 55 has_culprit
session "mac-pressure --kill $(pgrep -x grep)"; sleep 1
[ -s data ] && ok spared || fault 'the data was replaced by nothing'
