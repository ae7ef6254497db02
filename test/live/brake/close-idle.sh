#!/bin/bash
# When memory is short the longest idle session is closed, and no more than it takes. The controls: protect off, a session
# in a turn, one that runs a command, and one that is idle but no longer needed.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
program slack; mkfifo never; mkdir -p "$HOME/.mac-pressure" "$HOME/.claude/sessions"
printf '#!/bin/sh\necho "$*" >>%s/notified\n' "$T" >bin/notifier; chmod +x bin/notifier
printf 'protect: { closeIdleAfter: 5s }\nnotify: { command: [%s/bin/notifier] }\n' "$T" >"$HOME/.mac-pressure/config.yaml"

# open NAME STATUS COMMAND: a session with Claude Code's registry entry and transcript. The first opened is the longest idle.
open() {
  session "$3; echo \$\$ >$1; read <>never" & within 30 test -s "$1" || broken "no session $1"
  local now folder="$HOME/.claude/projects/${T//[^a-zA-Z0-9]/-}"
  now=$(date +%s%3N); mkdir -p "$folder"
  echo '{"type":"user","message":{"role":"user","content":"mend the cart"}}' >"$folder/$1.jsonl"
  printf '{"pid":%s,"startedAt":%s,"sessionId":"%s","cwd":"%s","status":"%s","statusUpdatedAt":%s}' \
    "$(cat "$1")" "$now" "$1" "$T" "$2" "$now" >"$HOME/.claude/sessions/$(cat "$1").json"
}
lives() { for name; do alive "$(cat "$name")" || return; done; }
counted() { [ "$(mac-pressure report --json | json "v.protect.$1['idle-closed'] ?? 0")" = "$2" ]; }

open busy busy :
open serving idle '{ python3 -m http.server -b 127.0.0.1 8765 >/dev/null 2>&1 & }'
open large idle 'printf -v ballast %450000000s'
open spare idle :
monitor
slack hold.py "$(up_to 87)" 220 200 >/dev/null & app=$!

within 90 counted wouldHaveDone 1 || fault 'no dry deed with protect off'
lives busy serving large spare && counted 'done' 0 || fault 'a session was closed with protect off'

mac-pressure protect on >/dev/null
within 80 grep -qs 'claude --resume large' notified || fault 'the person was not told how to resume it'
lives large && fault 'the idle session is still open'
grep -qs 'mend the cart' "$HOME"/.mac-pressure/threads/*.large.json || fault 'its thread was not saved'

within 30 says '"recovering":true' || broken 'memory is still short'
# Longer than the rest between two closings.
sleep 40
lives busy serving spare && alive $app && counted 'done' 1 && ok 'closed one' || fault 'more was closed than it took'
