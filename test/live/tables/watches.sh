#!/bin/bash
# An app of no session takes the user's inotify watches, in a user namespace with a low limit of its own.
[ -n "${BOXED-}" ] && [ -z "${OWN_USERS-}" ] && OWN_USERS=1 exec unshare -Urmn bash "$0"
RAM_MB=2000; . "$(dirname "$0")/../box.sh"
[ "$(wc -l </proc/self/uid_map)" = 1 ] && grep -q ' 1$' /proc/self/uid_map || broken 'no user namespace of its own'
echo 2000 >/proc/sys/user/max_inotify_watches || broken 'the limit cannot be lowered'
program indexer; mkdir tree; (cd tree && mkdir $(seq 2100))
cat >watch.py <<'PY'
import ctypes, os, time
libc = ctypes.CDLL(None); fd = libc.inotify_init()
def watch(names):
    for name in names: libc.inotify_add_watch(fd, f'tree/{name}'.encode(), 2)
watch(range(1, 1201))
if os.fork() == 0: time.sleep(200); os._exit(0)
while not os.path.exists('more'): sum(range(20000)); time.sleep(.1)
watch(range(1201, 2101)); time.sleep(200)
PY
setsid indexer watch.py & APP=$!
sleep 2; monitor; sleep 12
says '"light":"GREEN"' || fault "lit by 1200 watches that a fork shares: $(verdict)"
touch more
within 60 says '"light":"RED"' || fault "not RED with no watch left: $(verdict)"
within 10 says "indexer[^\"]*: (19[0-9]{2}|2000) inotify watches" || fault "the holder is not named: $(verdict)"
says '"action":"kill"' && fault 'offers to kill what no session started'
kill -- "-$APP"
within 30 says '"light":"GREEN"' && ok 'RED with its holder, and GREEN once that ended' || fault "still lit: $(verdict)"
