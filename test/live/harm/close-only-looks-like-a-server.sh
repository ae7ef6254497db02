#!/bin/bash
# `close` ends a server that its client feeds, but no job of the client's launcher, and no editor on its terminal.
. "$(dirname "$0")/../box.sh"
export TMUX_TMPDIR=$T; program joe; mkfifo never
open() { echo "echo \$\$ >$1.session; $2" >"$1.sh"; tmux new -d -s "$1" bash; tmux send -t "=$1:" "bash $1.sh" Enter; }
idle="exec claude -c 'read <>never'"
open logged "python3 hold.py 0 100 >train.log 2>&1 & echo \$! >logged.child; $idle"
open plain "python3 hold.py 0 100 & echo \$! >plain.child; $idle"
open piped "sleep 100 | python3 hold.py 0 100 & echo \$! >piped.child; $idle"
open editor "exec claude -c 'joe hold.py 0 100 </dev/tty & echo \$! >editor.child; wait'"
open server "exec claude -c 'exec 7> >(exec python3 hold.py 0 100 >/dev/null); echo \$! >server.child; read <>never'"
within 30 test -s server.child || broken 'no sessions'
sleep 7

for name in logged plain piped server; do mac-pressure sessions close --force "$(cat $name.session)" >>log 2>&1 || broken "$(cat log)"; done
for name in logged plain piped; do alive "$(cat $name.child)" || fault "the $name job was ended: $(cat log)"; done
alive "$(cat server.child)" && fault "the server was left: $(cat log)"

mkdir -p ~/.claude/sessions
echo "{\"pid\":$(cat editor.session),\"sessionId\":\"s\",\"cwd\":\"$T\",\"startedAt\":$(date +%s000),\"status\":\"idle\"}" >~/.claude/sessions/"$(cat editor.session)".json
mac-pressure sessions close "$(cat editor.session)" >log 2>&1
alive "$(cat editor.child)" && grep -q 'Not closing.*joe' log || fault "the editor did not stop the closing: $(cat log)"
ok spared
