#!/bin/bash
# However the monitor is killed, it is UNKNOWN within 2 s, also from another PID namespace, where a living one is not.
. "$(dirname "$0")/../box.sh"
boxed() { unshare -pf --mount-proc "$@"; }
tree() { local child; echo "$1"; for child in $(ps -o pid= --ppid "$1"); do tree "$child"; done; }
hook_starts_node() {
  rm -f started; MAC_PRESSURE_NODE=$T/spy boxed "$P/hooks/mac-pressure-hook" --client claude --event UserPromptSubmit </dev/null
  [ -e started ]
}
printf '#!/bin/sh\n: >%s/started\n' "$T" >spy; chmod +x spy
set -m
for victims in group tree; do
  monitor; within 10 mac-pressure --quiet || broken 'not GREEN'; sleep 3
  boxed mac-pressure --quiet && ! hook_starts_node || fault 'a living monitor reads as dead'
  # shellcheck disable=SC2046 # One word for each PID.
  if [ $victims = group ]; then kill -9 -- -"$MONITOR"; else kill -9 $(tree "$MONITOR"); fi
  sleep 2
  says '"light":"UNKNOWN"' && ! boxed mac-pressure --quiet && hook_starts_node || fault "GREEN after its $victims was killed"
done
ok UNKNOWN
