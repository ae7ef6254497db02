#!/bin/bash
# With continuity off, /clear tells the person what a large session still holds: the size that `sessions` gives.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; echo 'sessions: { large: 100MiB }' >~/.mac-pressure/config.yaml
echo '{"session_id":"a","hook_event_name":"SessionStart","source":"clear"}' >payload
clear="'$P/hooks/mac-pressure-hook' --client claude --event SessionStart --match clear <payload"
session "$clear >small; python3 hold.py 200 20 & sleep 3; $clear >large"
grep -q 'still holds' small && fault "a small session was told: $(cat small)"
grep -qE 'still holds 2[0-9]{2} MiB. /clear frees none' large || fault "it said: $(cat large)"
ok told
