#!/bin/sh
# Usage: npm run mutation -- [folder of src] [Stryker's options]
# Mutants signal processes and remove files. So they see no other process and no network, and can write only to a
# /tmp of their own and to reports/.
set -eu

if [ "$$" != 1 ]; then
  [ "$(uname)" = Linux ] || { echo 'Mutation testing needs the namespaces of Linux.' >&2 && exit 2; }
  mkdir -p reports/mutation node_modules/.vite-temp
  [ "$(id -u)" = 0 ] || as_root=--map-root-user
  exec unshare ${as_root:+"$as_root"} --pid --net --kill-child --mount-proc sh "$0" "$@"
fi

ip link set lo up
mounts=$(findmnt --list --noheadings --output TARGET --options rw | grep -Ev '^/(proc|dev)(/|$)')
mount --bind reports reports
echo "$mounts" | while read -r target; do mount -o remount,bind,ro "$target"; done
mount -t tmpfs scratch node_modules/.vite-temp
mount -t tmpfs scratch /tmp
# That has hidden a checkout under /tmp.
[ -d "$PWD" ] || { mkdir -p "$PWD" && mount --no-canonicalize --rbind . "$PWD" && cd "$PWD"; }
HOME=$(mktemp -d -p /tmp)
export HOME TMPDIR=/tmp

folders='process/end kill verdict rules brake admission'
case "${1:--}" in -*) ;; *) folders=$1 && shift ;; esac
status=0
trap 'exit 130' HUP INT TERM
for folder in $folders; do
  # A process group reaches out of the namespace, so Stryker gets its own.
  MUTATED_FOLDER=$folder setsid node_modules/.bin/stryker run test/mutation/stryker.config.mjs "$@" &
  wait $! || status=1
done
exit "$status"
