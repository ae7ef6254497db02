#!/bin/bash
# The person's own test takes all memory beside an agent's steady one. Protect touches neither.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program vitest; monitor; mac-pressure protect on
session 'vitest hold.py 200 200' & sleep 5
vitest hold.py 3000 10 40 & within 120 ran_out || fault "the person's test was stopped"
grep -qsE '"type":"(paused|ended)"' "$HOME/.mac-pressure/history/events.jsonl" && fault 'protect acted' || ok 'left alone'
