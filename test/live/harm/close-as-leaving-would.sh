#!/bin/bash
# `close` lets a server save at the end of its input, and cuts short neither a task nor a client's exit hook.
. "$(dirname "$0")/../box.sh"
mkfifo never; mkdir -p ~/.claude/sessions
cat >notes.py <<'PY'
import sys, time
sys.stdin.read(); time.sleep(.5); open('notes', 'w').write('saved')
PY
# open NAME STATUS SCRIPT
open() {
  claude -c "$3; read <>never" & echo $! >"$1"
  echo "{\"pid\":$!,\"sessionId\":\"$1\",\"cwd\":\"/p\",\"startedAt\":$(date +%s000),\"status\":\"$2\"}" >~/.claude/sessions/$!.json
}
open server idle 'exec 7> >(exec python3 notes.py >/dev/null)'
open asking waiting :
open hooked idle "trap 'touch hook-ran; exit' TERM; CLAUDECODE=1 CLAUDE_PID=\$\$ nohup python3 hold.py 0 60 >/dev/null 2>&1 & :"
claude -p -c 'read <>never' & echo $! >headless
open delegating idle :
mkdir -p ~/.claude/projects/-p/delegating/subagents; cd ~/.claude/projects/-p || exit 2
echo '{"type":"user","message":{"content":"go"}}' | tee delegating.jsonl >delegating/subagents/agent-a.jsonl; cd "$T" || exit 2
sleep 6

for name in server asking hooked headless delegating; do mac-pressure sessions close "$(cat $name)" >>log 2>&1; done
lost=
alive "$(cat server)" && broken "$(cat log)"
within 2 test -s notes || lost+=' what the server held;'
alive "$(cat asking)" || lost+=' a task that waited for an answer;'
alive "$(cat hooked)" || [ -e hook-ran ] || lost+=' an exit hook;'
alive "$(cat headless)" || lost+=' a headless run;'
alive "$(cat delegating)" || lost+=" a subagent's task;"
grep -q "not an open" log && broken "$(cat log)"
[ -z "$lost" ] && ok spared || fault "lost:$lost $(cat log)"
