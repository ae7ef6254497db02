#!/bin/bash
# A script whose trap for TERM does not exit would tidy up, and then go on with its line.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program pytest; mkdir -p "$HOME/.mac-pressure"; echo 'protect: { endAfter: 1s }' >"$HOME/.mac-pressure/config.yaml"
monitor; mac-pressure protect on; touch data
echo "trap 'touch tidied' EXIT INT TERM; pytest hold.py 3000 10 40 || rm data" >check.sh
session 'bash check.sh; touch over; sleep 60' &
within 150 test -e over || fault 'the test was not ended'
[ -e data ] || fault 'the line went on'
[ -e tidied ] && ok ended || fault 'the trap did not run'
