#!/bin/bash
# A closed client exits with a failure, so a script that would then skip its commit is named first.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.claude/sessions; mkfifo never
cat >agent <<SH
echo "{ \"pid\": \$\$, \"sessionId\": \"s\$\$\", \"cwd\": \"$T\", \"startedAt\": \$(date +%s%3N), \"status\": \"idle\" }" >~/.claude/sessions/\$\$.json
echo \$\$ >\$1; read <>never
SH
bash -c 'set -e; claude agent strict; touch committed' &
bash -c 'claude agent lax; touch tidied' &
within 10 test -s strict -a -s lax || broken 'no sessions'; sleep 7
mac-pressure sessions close "$(cat lax)" >said 2>&1 || broken "$(cat said)"
mac-pressure sessions close "$(cat strict)" >said 2>&1
alive "$(cat strict)" && grep -q 'would see a failure' said || fault "$(cat said)"
ok named
