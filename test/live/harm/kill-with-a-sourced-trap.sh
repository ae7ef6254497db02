#!/bin/bash
# A script gets its trap from another file. On TERM it would run that, and go on to remove its input.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; touch a.mov; monitor
echo "trap 'touch tidied' EXIT TERM" >lib.sh
echo ". ./lib.sh; ffmpeg hold.py $(up_to 89) 100; rm a.mov" >convert.sh
bash convert.sh & within 10 pgrep ffmpeg
within 60 says "\"pid\":$(pgrep ffmpeg)," || broken "no culprit: $(mac-pressure)"
mac-pressure --kill "$(pgrep ffmpeg)" --confirmed 2>said && fault 'the script was not asked about'
mac-pressure --kill "$(pgrep ffmpeg)" --confirmed --whole-line || fault 'consent did not do'
sleep 1; [ -e a.mov ] || fault 'the script went on'
grep -q 'trap' said && [ -e tidied ] && ok tidy || fault "its trap was not named, or not run: $(cat said)"
