#!/bin/bash
# Three sessions each leave a server. They are one culprit, which needs the person's word and spares a living session's.
RAM_MB=640; . "$(dirname "$0")/../box.sh"
program vite; monitor
{ echo 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); s.listen()'; cat hold.py; } >serve.py
session 'vite serve.py 20 150 >/dev/null & echo $! >living; sleep 150' &
sleep 2; each=$(($(up_to 89) / 3 - 6))
for _ in 1 2 3; do session "vite serve.py $each 150 >/dev/null & echo \$! >>left; sleep 12" & done
within 70 says '"text":"3 servers \(vite\) left by 3 sessions' || fault "the first culprit is: $(verdict | json 'v.culprits[0]?.text')"
id=$(verdict | json 'v.culprits[0].id')
any_left() { for pid in $(cat left); do alive "$pid" && return; done; return 1; }
session "mac-pressure --kill $id" >/dev/null 2>&1
for pid in $(cat left); do alive "$pid" || fault 'a server was ended without consent'; done
session "mac-pressure --kill $id --confirmed" >killed 2>&1
any_left && fault "a server outlived the kill: $(cat killed)"
alive "$(cat living)" && ok "$(head -1 killed)" || fault "the living session's server was ended"
