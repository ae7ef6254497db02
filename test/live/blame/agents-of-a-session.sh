#!/bin/bash
# Three agents that one session started fill the memory. They are its fan-out, and no session is to be closed.
RAM_MB=640; . "$(dirname "$0")/../box.sh"
mkdir inner; cp "$(realpath /usr/bin/python3)" inner/claude; export PYTHONHOME=/usr; monitor
session "echo \$\$ >outer; for _ in 1 2 3; do $T/inner/claude hold.py $(($(up_to 89) / 3 - 6)) 100 30 >/dev/null & done; sleep 100" &
within 60 says '"action":"reduce-fanout"' || fault "the first culprit is: $(verdict | json 'v.culprits[0]?.text')"
for _ in $(seq 20); do says '"action":"close-session"' && fault "a session is to be closed: $(verdict)"; sleep .5; done
[ "$(verdict | json 'v.culprits[0].owner.pid')" = "$(cat outer)" ] || fault 'they are not put down to the session that started them'
ok "$(verdict | json 'v.culprits[0].text')"
