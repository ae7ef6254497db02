#!/bin/bash
# The monitor and a waiting hook are killed at random moments, and once with the keeper. Nothing stays paused or leased.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program slack; RANDOM=${SEED:-7}
slack hold.py 600 230 >/dev/null & app=$!
any_paused() { grep -qs '^State:.T' /proc/[0-9]*/status; }
none_paused() { ! any_paused; }
for round in 1 2 3 4; do
  monitor; mac-pressure protect on >/dev/null
  session 'python3 hold.py 320 100 40 >/dev/null & echo $! >pid; wait' &
  within 60 any_paused || fault "round $round: nothing was paused"
  session 'hook PreToolUse Bash make; sleep 100' >/dev/null &
  sleep "$((RANDOM % 3)).$((RANDOM % 10))"
  if [ $round = 4 ]; then
    within 30 any_paused
    keeper=$(pgrep -f '^/bin/(ba)?sh .*--reap') || broken 'no keeper'
    kill -9 $keeper $MONITOR; sleep 1
    mac-pressure protect off >/dev/null; monitor
  else
    kill -9 $(pgrep -f 'dist/hook.cjs') $MONITOR
  fi
  within 30 none_paused || fault "round $round: something stays paused"
  kill "$(cat pid)"
done
# With their holders alive, only the ledger's own expiry can clear the hooks' leases.
is_clear() {
  mac-pressure run --memory 1MiB -- true &&
    [ "$(json 'v.leases.filter(({ label }) => !label.startsWith("run in")).length' <"$HOME/.mac-pressure/state/leases.json")" = 0 ]
}
kill $app; within 30 is_clear && ok 'nothing is left' || fault 'a lease is still held'
