#!/bin/bash
# After Ctrl-Z a client cannot run its exit hook, so it stays open. Back in the foreground, it is closed and runs it.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.claude/sessions; mkfifo never
echo 'trap "stty sane; touch saved; exit" TERM; echo $$ >pid; while :; do read -t 1 <>never; done' >agent
person() { tmux -S "$T/person" -f /dev/null "$@"; }
is_stopped() { grep -q '^State:.T' "/proc/$(cat pid)/status"; }
closes() { mac-pressure sessions close "$(cat pid)" >log 2>&1; }
person new -d -c "$T" 'bash --norc'; person send 'claude agent' Enter
within 20 test -s pid || broken 'not started'
echo "{\"pid\":$(cat pid),\"sessionId\":\"s\",\"cwd\":\"$T\",\"startedAt\":$(date +%s000),\"status\":\"idle\"}" >~/.claude/sessions/"$(cat pid)".json
person send C-z; within 10 is_stopped || broken 'not suspended'
! closes && grep -q suspended log && is_stopped || fault "it was not left as it was: $(cat log)"
person send fg Enter
within 20 closes && [ -e saved ] && ok saved || fault "its exit hook did not run: $(cat log)"
