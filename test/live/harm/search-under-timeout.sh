#!/bin/bash
# `timeout` takes its command out of the pipeline's process group. The next stage still needs all of the search's output.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program grep sponge; mv bin/grep .; monitor; seq 1000 >data
echo 'import sys; text = sys.stdin.read(); open("data", "w").write(text)' >sponge.py
session 'timeout 600 $PWD/grep hold.py 190 200 | sponge sponge.py & sleep 12'
within 55 has_culprit
session "mac-pressure --kill $(pgrep -x grep)"; sleep 1
[ -s data ] && ok spared || fault 'the data was replaced by nothing'
