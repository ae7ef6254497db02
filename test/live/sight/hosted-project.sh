#!/bin/bash
# A conversation under a shared host works in a worktree, on a volume that the host's own folder is not on.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
cp /bin/bash bin/codex; mkdir work; mount -t tmpfs -o size=64m none work; mkdir -p work/shop/target
(cd work/shop && git init -q && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a && git worktree add -q ../fix) || broken 'no git'
monitor
cat >app-server <<'SH'
(cd work/fix; CODEX_THREAD_ID=thread-a CODEX_SESSION_ID=thread-a exec sleep 25)
for n in $(seq 70); do head -c 1M /dev/zero >"work/shop/target/$n.o"; done 2>/dev/null
sleep 100
SH
codex app-server --managed-daemon &
within 80 says "largest: $T/work/shop/target" && ok 'named after its command has ended' || fault "not named: $(verdict | json 'v.light')"
