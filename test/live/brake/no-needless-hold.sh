#!/bin/bash
# Nothing waits for a lease that cannot end before it, or for a server, and a command that has shown its size takes no more.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
program make uvicorn; monitor; mac-pressure protect on >/dev/null
# Larger than the machine, so that an unknown command only ever runs alone.
echo 'protect: { unknownMemory: 3GiB, maxHold: 30s }' >"$HOME/.mac-pressure/config.yaml"
was_held() { grep -qs '"type":"held"' "$HOME/.mac-pressure/history/events.jsonl"; }
step() { was_held && fault "$1 was held"; within 30 has_no_lease || fault "$1 kept its lease"; }
export -f session

session "hook PreToolUse Bash 'make small'; make hold.py 60 3; hook PostToolUse Bash 'make small'" >/dev/null
step 'a lone command'

for n in 1 2 3; do
  session "hook PreToolUse Bash 'make small'; make hold.py 60 3; hook PostToolUse Bash 'make small'" >/dev/null & agents+=" $!"
done
wait $agents; step 'a command that is known to be small'

echo "session \"hook PreToolUse Bash 'npm test'; make hold.py 20 1; hook PostToolUse Bash 'npm test'\"; true" >inner.sh
session "hook PreToolUse Bash 'claude -p go'; bash inner.sh; hook PostToolUse Bash 'claude -p go'" >/dev/null
step "a nested agent's command"

session "hook PreToolUse Bash 'make all'; bash -c 'mac-pressure run --memory 3GiB --timeout 5 -- touch nested; true'; hook PostToolUse Bash 'make all'"
[ -e nested ] || fault 'a run waited for the command around it'
step 'a command with a run inside'

session "hook PreToolUse Bash 'mac-pressure run -- make'"
has_no_lease || fault 'a run was queued twice'

session "hook PreToolUse Bash 'npm run dev'; uvicorn hold.py 60 200 & echo \$! >server; hook PostToolUse Bash 'npm run dev'; wait" &
within 60 test -s server || broken 'no server'
step 'a server'; alive "$(cat server)" || broken 'the server has ended'
ok 'nothing was held'
