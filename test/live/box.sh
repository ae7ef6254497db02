# shellcheck shell=bash
# Sourced by each case. docs/testing.md has the usage.
LIVE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
if [ -z "${BOXED-}" ]; then
  T=$(mktemp -d /var/tmp/box.XXXXXX); mkdir "$T/home" "$T/bin"; chmod 755 "$T"
  timeout -s KILL "${LIMIT:-240}" unshare -pfmn --kill-child --mount-proc env -i BOXED=1 T="$T" P="$PWD" HOME="$T/home" TMUX_TMPDIR="$T" LANG=C.UTF-8 \
    PATH="$T/bin:$(dirname "$(command -v node)"):/usr/bin:/bin:/usr/sbin" bash -c 'bash "$@"; exit $?' init "$(realpath "$0")" "$@"
  status=$?; [ -n "${KEEP-}" ] && echo "kept $T" >&2 || rm -rf "$T"; exit $status
fi

ip link set lo up
echo '0.10 0.10 0.10 1/100 1' >"$T/loadavg"; mount --bind "$T/loadavg" /proc/loadavg
if [ -d /proc/pressure ]; then
  mkdir "$T/psi"
  for f in memory io cpu; do printf '%s avg10=0.00 avg60=0.00 avg300=0.00 total=0\n' some full >"$T/psi/$f"; done
  mount --bind "$T/psi" /proc/pressure
fi
if [ -n "${RAM_MB-}" ]; then
  mount -t tmpfs none /dev/shm
  python3 "$LIVE/small-machine.py" "$T" "$RAM_MB" & until [ -s "$T/meminfo" ]; do sleep .1; done
  mount --bind "$T/meminfo" /proc/meminfo
fi
ln -s "$P/bin/mac-pressure" "$T/bin/"; cp /bin/bash "$T/bin/claude"; cd "$T" || exit 2

fault() { echo "FAULT: $*"; exit 1; }
ok() { echo "ok: $*"; exit 0; }
broken() { echo "SET-UP FAILED: $*"; exit 2; }
within() { local n=$1 i; shift; for ((i = 0; i < n * 2; i++)); do "$@" && return; sleep .5; done; return 1; }
alive() { [ -e "/proc/$1" ] && ! grep -q '^State:.Z' "/proc/$1/status"; }
paused() { grep -qs '^State:.T' "/proc/$1/status"; }
ran_out() { [ -s "$T/oom" ]; }

verdict() { cat "$HOME/.mac-pressure/published/verdict.json" 2>/dev/null; }
says() { verdict | grep -qE "$1"; }
has_culprit() { says '"culprits":\[\{'; }
# is_queued TEXT: the ledger of leases has this word, such as `waiting` or `running`.
is_queued() { grep -qs "\"$1\"" "$HOME/.mac-pressure/state/leases.json"; }
has_no_lease() { ! is_queued job; }
json() { node -p "const v = JSON.parse(fs.readFileSync(0)); $1"; }
monitor() {
  mac-pressure install --client claude --no-service >"$T/install.out" 2>&1
  mac-pressure start --engine "${ENGINE:-builtin}" >"$T/monitor.out" 2>&1 & MONITOR=$!
  within 30 says '"light":"(GREEN|YELLOW|RED)"' || broken 'no verdict'
}

# A stand-in session: a shell named claude, whose commands carry Claude Code's marks.
session() { claude -c "export CLAUDECODE=1 CLAUDE_PID=\$\$ CLAUDE_CODE_SESSION_ID=s\$\$ CLAUDE_CODE_ENTRYPOINT=cli; $1"$'\nexit $?'; }

# hook EVENT [TOOL [COMMAND]], inside a session: runs what `install` registered for it.
hook() {
  local line payload
  payload=$(printf '{"session_id":"%s","hook_event_name":"%s","cwd":"%s","prompt":"go on","source":"startup","tool_name":"%s","tool_use_id":"t%s","tool_input":{"command":"%s"}}' \
    "$CLAUDE_CODE_SESSION_ID" "$1" "$PWD" "${2-}" "${CALL:-1}" "${3-}")
  while read -r line; do sh -c "$line" <<<"$payload"; done < <(python3 -c '
import json, re, sys
for group in json.load(open(sys.argv[1]))["hooks"].get(sys.argv[2], []):
    matcher = group.get("matcher", "*")
    if matcher in ("", "*") or not sys.argv[3] or re.search(matcher, sys.argv[3]):
        for entry in group["hooks"]:
            if not entry.get("asyncRewake"): print(entry["command"])' "$HOME/.claude/settings.json" "$1" "${2-}")
}
export -f hook

# program NAME…: makes `NAME hold.py MIB SECONDS [MIB_PER_SECOND]` a program of that name which takes that much memory.
program() { for name; do cp "$(realpath /usr/bin/python3)" "$T/bin/$name"; done; export PYTHONHOME=/usr; }
# The MiB that bring memory to PERCENT used.
up_to() { [ -n "${RAM_MB-}" ] || { echo 'up_to needs RAM_MB, or it would fill this machine' >&2; echo 0; return 2; }; awk -v share="$1" '/MemTotal/ { all = $2 } /MemAvailable/ { print int(($2 - all * (100 - share) / 100) / 1024) - 4 }' /proc/meminfo; }
cat >hold.py <<'PY'
import sys, time
size, seconds, rate = (list(map(float, sys.argv[1:])) + [1e9])[:3]
held = []
while len(held) * 4 < size:
    began = time.time(); held.append(b'x' * (4 << 20)); time.sleep(max(0, began + 4 / rate - time.time()))
time.sleep(seconds); print('finished')
PY
