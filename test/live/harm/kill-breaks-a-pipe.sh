#!/bin/bash
# To end a small stage of a pipeline ends the work that writes to it.
. "$(dirname "$0")/../box.sh"
printf 'import time\nfor _ in range(400): print(1, flush=True); time.sleep(.3)\n' >train.py
monitor; session 'setsid bash -c "nohup python3 train.py 2>&1 | tee train.log &" </dev/null >/dev/null 2>&1; sleep 12'
trainer=$(pgrep -f train.py); tee=$(pgrep -x tee)
is_listed() { mac-pressure leftovers | grep -q tee; }; within 40 is_listed || broken 'not listed'
mac-pressure --kill "$tee" --confirmed 2>said && fault 'it asked for nothing more'
grep -q "python3 $trainer would die" said || fault "the writer was not named: $(cat said)"
mac-pressure keep "$trainer"
mac-pressure --kill "$tee" --confirmed --whole-line && fault 'a kept job was cut off'
sleep 1; alive "$trainer" || fault 'the trainer died'
mac-pressure keep --undo "$trainer"
mac-pressure --kill "$tee" --confirmed --whole-line || fault 'consent did not do'
ok 'asked, refused and ended'
