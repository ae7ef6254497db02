#!/bin/bash
# A pool removes each input once its encoder has ended, however that ended.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; touch a.mov b.mov; monitor
cat >pool.py <<'PY'
import concurrent.futures, os, subprocess, sys
def convert(name, size): subprocess.run(['ffmpeg', 'hold.py', size, '100']); os.remove(name)
with concurrent.futures.ThreadPoolExecutor() as pool: pool.map(convert, ['a.mov', 'b.mov'], [sys.argv[1], '4'])
PY
size=$(($(up_to 89) - 12)); python3 pool.py $size &
within 10 pgrep -f "hold.py $size"; encoder=$(pgrep -f "hold.py $size")
within 60 says "\"pid\":$encoder," || broken "no culprit: $(mac-pressure)"
mac-pressure --kill "$encoder" --confirmed 2>said && fault 'the pool was not asked about'
grep -q 'python3 .* may go on' said || fault "it said: $(cat said)"
tmux new -d -x 300 "mac-pressure --kill $encoder; sleep 60"
asks() { tmux capture-pane -p | grep -q 'python3 .* may go on.*answer no and pass --whole-line'; }
within 20 asks || fault "a plain yes would end the pool, or it was not named: $(tmux capture-pane -p)"
mac-pressure --kill "$encoder" --confirmed --whole-line || fault 'consent did not do'
sleep 1; [ -e a.mov ] && [ -e b.mov ] && ok kept || fault 'an input is gone'
