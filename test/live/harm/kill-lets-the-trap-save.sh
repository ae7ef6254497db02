#!/bin/bash
# A leftover is a script and its trainer. The script saves the results in a trap, which it runs once the trainer has gone.
. "$(dirname "$0")/../box.sh"
program trainer; monitor
echo "trap 'sleep 1; touch saved' EXIT; trap 'exit 143' TERM; trainer hold.py 8 100" >job.sh
session 'nohup bash job.sh >log 2>&1 & sleep 12'
is_listed() { mac-pressure leftovers | grep -q 'trainer.* and 1 related'; }; within 40 is_listed || broken 'not listed'
said=$(mac-pressure --kill "$(mac-pressure leftovers --json | json 'v.leftovers[0].id')" --confirmed) || fault "$said"
[ -e saved ] && ! pgrep trainer || fault "the trap did not run: $said"
ok saved
