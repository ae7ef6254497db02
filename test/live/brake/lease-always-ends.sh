#!/bin/bash
# No lease is left by a denied call, a killed hook, a killed client, or a command whose end no hook reports.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
program make; monitor; mac-pressure protect on >/dev/null
waiter() { json "v.leases.find((it) => it.state === 'waiting').$1" <"$HOME/.mac-pressure/state/leases.json"; }
nobody_waits() { ! is_queued waiting; }

mkfifo idle; session "hook PreToolUse Bash make; touch asked; read -r <idle" &
within 60 test -e asked && is_queued running || broken 'no lease was taken'
within 40 has_no_lease || fault 'a denied call kept its lease'

session "hook PreToolUse Bash make; make hold.py 700 200 250 & echo \$! >build; wait; read -r <idle" &>/dev/null &
within 60 is_queued tops || fault "the build has no lease: $(cat "$HOME/.mac-pressure/state/leases.json" monitor.out)"
for victim in 'holder.split("-")[2]' command.session.pid; do
  session "hook PreToolUse Bash 'npm test'" &>/dev/null &
  within 60 is_queued waiting || fault 'the command was not held'
  kill -9 "$(waiter "$victim")"
  within 20 nobody_waits || fault "a place in the queue outlived $victim"
done
kill -9 "$(cat build)"
within 40 has_no_lease || fault 'a lease outlived its command'
[ ! -e "$HOME/.mac-pressure/state/queue/commands" ] || fault 'hooks still start Node after each command'
ok 'no lease was left'
