#!/bin/bash
# A leftover test whose output other work reads is not swept, since the reader would take a part for the whole.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
program vitest pytest; monitor; mac-pressure protect on >/dev/null
echo "import sys; sys.stdin.read(); open('went-on', 'w')" >reader.py
session 'pytest hold.py 20 220 | python3 reader.py >/dev/null & sleep 3' >/dev/null
session 'vitest hold.py 400 220 >/dev/null & echo $! >worker; sleep 3' >/dev/null
swept() { grep -rqs '"text":"Ended' "$HOME/.mac-pressure/history"; }
within 100 swept && ! alive "$(cat worker)" || broken 'the plain leftover was not swept'
sleep 3
[ -e went-on ] && fault 'the reader went on' || ok spared
