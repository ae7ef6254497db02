#!/bin/bash
# A convert-then-remove loop must not take the kill of its encoder for a result: in a script, or typed at a prompt.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; touch a.mov b.mov; monitor
loop="for f in *.mov; do ffmpeg hold.py $(up_to 89) 100; rm \$f; done"
kill_encoder() {
  within 60 says "\"pid\":$(pgrep ffmpeg)," || broken "no culprit: $(mac-pressure)"
  said=$(mac-pressure --kill "$(pgrep ffmpeg)" --confirmed "${@:2}") || fault "refused: $said"
  sleep 1
  [ -e a.mov ] && ! pgrep ffmpeg || fault "the loop $1 went on"
  grep -q 'cut that short' <<<"$said" || fault "the shell was not named: $said"
}
echo "trap 'rm -f tmp' EXIT TERM; while :; do sleep 5; done & $loop" >convert.sh
session 'nohup bash convert.sh >log 2>&1 & sleep 3'
within 60 has_culprit
mac-pressure --kill "$(pgrep ffmpeg)" --confirmed 2>said && fault 'the script was not asked about'
grep -q 'may go on with its next steps' said || fault "it said: $(cat said)"
kill_encoder 'of a script' --whole-line
tmux new -d 'bash --norc'; sleep 1; tmux send "$loop" Enter; within 10 pgrep ffmpeg
kill_encoder 'at a prompt'
tmux has || fault 'the prompt is gone'
ok 'cut short'
