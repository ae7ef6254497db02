#!/bin/bash
# An agent ends its own runaway with the printed command, below the shell line, task runner or sandbox of a real client.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program ffmpeg; monitor; mkdir -p shell-snapshots node_modules/.bin; touch shell-snapshots/snapshot-1.sh
export size=$(($(up_to 89) - 45))
echo "require('child_process').spawnSync('ffmpeg', ['hold.py', '$size', '100'])" | tee own.js >node_modules/.bin/vitest
echo '{ "scripts": { "test": "node node_modules/.bin/vitest run" } }' >package.json
as_client() { setsid bash -c "source $T/shell-snapshots/snapshot-1.sh && eval '$1' </dev/null && pwd -P >|cwd"; }
ends() { # LINE [FLAG]
  as_client "$1" >out 2>&1 &
  within 20 pgrep ffmpeg; within 60 says "\"pid\":$(pgrep ffmpeg)," || broken "no culprit: $1"
  as_client "$(verdict | json 'v.culprits[0].fix.command') ${2-}" && ! pgrep ffmpeg || fault "not ended: $1"
  sleep 2
}
export -f as_client ends within says verdict json fault broken
session 'ends "npm test 2>&1 | tail"
  ends "nohup bash -c \"ffmpeg hold.py $((size + 40)) 100; touch went-on\" &"
  ends "node own.js; touch went-on" --whole-line' || exit
[ -e went-on ] && fault 'a line went on' || ok ended
