#!/bin/bash
# A line that only prints after its encoder exits with 0, and what runs that line would then remove the input.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; touch a.mov; monitor
size=$(up_to 89); line="ffmpeg hold.py $((size - 30)) 100; echo done"
echo "{ \"scripts\": { \"convert\": \"$line\", \"postconvert\": \"rm a.mov\" } }" >package.json
kill_below() {
  "$@" & within 20 pgrep ffmpeg
  within 60 says "\"pid\":$(pgrep ffmpeg)," || broken "no culprit: $(mac-pressure)"
  mac-pressure --kill "$(pgrep ffmpeg)" --confirmed || fault "refused below $1"
  wait $!; [ -e a.mov ] || fault "$1 removed the input"
}
kill_below npm run convert
kill_below find . -name a.mov -exec sh -c "ffmpeg hold.py $size 100; echo done" \; -delete
ok kept
