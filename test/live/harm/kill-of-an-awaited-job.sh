#!/bin/bash
# A shell can wait for a job that is not its command in the foreground. An idle prompt keeps what is being typed.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; echo a.mov >a.mov; monitor
job="ffmpeg hold.py $(up_to 89) 100"
kill_job() {
  within 10 pgrep ffmpeg; within 60 says "\"pid\":$(pgrep ffmpeg)," || broken "no culprit: $(mac-pressure)"
  mac-pressure --kill "$(pgrep ffmpeg)" --confirmed "${@:2}" || fault "refused: $1"
  sleep 2; [ -s a.mov ] || fault "it went on: $1"
}
tmux new -d 'bash --norc'; sleep 1
for line in "$job & wait; rm a.mov" "out=\$($job); printf %s \"\$out\" >a.mov"; do
  tmux send "$line" Enter; kill_job "$line"
done
tmux send "$job &" Enter 'touch half'; kill_job idle
tmux send -- -typed Enter; within 5 test -e half-typed || fault 'a half-typed line was dropped'
for line in "$job & while pgrep ffmpeg >/dev/null; do sleep .3; done; rm a.mov" "sort -o a.mov <($job)" \
  "grep -vFf <($job) a.mov >unused; xargs rm <unused"; do
  echo "$line" >job.sh; bash job.sh & kill_job "$line" --whole-line
done
ok kept
