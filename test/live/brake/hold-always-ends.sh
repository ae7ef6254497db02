#!/bin/bash
# A command is held behind a build that goes on. The hold ends at its bound, with `protect off`, and with the monitor.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
program make; monitor; mac-pressure protect on >/dev/null
build() {
  rm -f build; session "hook PreToolUse Bash make; make hold.py 500 200 250 & echo \$! >build; wait" &>/dev/null &
  within 60 is_queued tops || broken 'the build has no lease'
}
ask() { rm -f ran; session "hook PreToolUse Bash 'npm test' >heard; touch ran" & }
held() { ask; within 60 is_queued waiting || fault 'the command was not held'; sleep 2; [ ! -e ran ] || fault 'it ran'; }

echo 'protect: { maxHold: 3s, unknownMemory: 1200MiB }' >"$HOME/.mac-pressure/config.yaml"
build; ask
within 60 test -e ran && grep -q 'longest hold' heard || fault "protect.maxHold did not end the hold: $(cat heard)"
grep -qE 'permissionDecision|updatedInput' heard && fault 'the hook decided or rewrote'

echo 'protect: { unknownMemory: 1200MiB }' >"$HOME/.mac-pressure/config.yaml"
session "echo '{\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"npm ci\"}}' |
  timeout 30 $P/hooks/mac-pressure-hook --client claude --event PreToolUse --match shell >heard"
grep -q 'longest hold' heard || fault 'a hook that is registered with the short time-out held on'

held; mac-pressure protect off >/dev/null
within 30 test -e ran || fault 'protect off released nothing'
within 30 has_no_lease || fault 'a lease outlived protect'

kill "$(cat build)"; mac-pressure protect on >/dev/null; build
held; kill -9 "$MONITOR"
within 10 test -e ran || fault 'the hold outlived the monitor'
has_no_lease || fault "a lease outlived the monitor: $(cat heard "$HOME/.mac-pressure/state/leases.json")"
ok 'every hold ended'
