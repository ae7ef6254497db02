#!/bin/bash
# `su` and `sudo` stop themselves when their child is paused, and nothing wakes them. So that child is ended unpaused.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; monitor
# Few machines for tests have sudo. A kill takes it for a wrapper, and sends it no signal.
cp "$(command -v su)" sudo
echo "trap 'touch tidied' EXIT; ffmpeg hold.py $(up_to 89) 100; touch went-on" >job.sh
session "nohup ./sudo -m -s /bin/sh -c 'PATH=$PATH exec bash job.sh' >log 2>&1 & sleep 3"
within 60 has_culprit || broken "no culprit: $(cat log)"
said=$(mac-pressure --kill "$(pgrep ffmpeg)" --confirmed --whole-line 2>&1) || fault "refused: $said"
has_left() { ! pgrep -x sudo >/dev/null; }
within 3 has_left || fault "sudo is left in the state $(ps -o stat= -C sudo): $said"
[ -e tidied ] && [ ! -e went-on ] || fault "the script did not end by its trap: $said"
ok 'sudo left with its script'
