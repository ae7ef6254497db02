#!/bin/bash
# A session's project is on a volume of its own, which many files have filled.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
mkdir work; mount -t tmpfs -o size=64m none work; mkdir -p work/shop/target
(cd work/shop && git init -q && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a && git worktree add -q ../fix) || broken 'no git'
for n in $(seq 35); do head -c 1M /dev/zero >"work/shop/target/$n.o"; head -c 800K /dev/zero >"work/fix/$n.csv"; done 2>/dev/null
monitor; sleep 3; says '"light":"GREEN"' || fault 'lit for a volume that no agent uses'
(cd work/shop && session 'sleep 200') &
within 60 says "largest: $T/work/shop/target .35 MiB., worktree $T/work/fix" || fault "not named: $(verdict | json 'v.culprits[0]?.text')"
[ "$(verdict | json 'v.culprits[0].fix.command')" = undefined ] || fault 'a command is handed out'
rm -r work/shop/target
within 30 says '"light":"GREEN"' && ok 'named, and dark again' || fault 'still lit'
