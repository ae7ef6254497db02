#!/bin/bash
# The person has typed `rm` ahead, for when the encode is done. Ctrl-C would drop that line, and so must a kill.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; touch a.mov b.mov; monitor
tmux new -d 'bash --norc'; sleep 1; tmux send "ffmpeg hold.py $(up_to 89) 100" Enter; within 10 pgrep ffmpeg
tmux send 'rm a.mov' Enter 'rm b.mov' Enter
within 60 says "\"pid\":$(pgrep ffmpeg)," || broken "no culprit: $(mac-pressure)"
said=$(mac-pressure --kill "$(pgrep ffmpeg)" --confirmed 2>&1) || fault "refused: $said"
tmux send 'touch typed' Enter; within 10 test -e typed || fault 'the prompt is gone'
[ -e a.mov ] && [ -e b.mov ] && ok dropped || fault 'the lines ran'
