#!/bin/bash
# The control with no monitor: a fast leak, one spread over forks, one in an orphan, and one in a batch.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
# On a busy host the box's memory figure moves in steps larger than the default floor of so small a machine.
mkdir -p ~/.mac-pressure; echo 'run: {stopBelow: 200MiB}' >~/.mac-pressure/config.yaml
stops() { timeout 60 mac-pressure run -- "$@"; [ $? = 137 ] && ! ran_out || fault "not stopped in time: $*"; sleep 3; }
stops python3 hold.py 1500 10 150
stops python3 -c 'import os, sys; os.fork(); os.fork(); sys.argv[1:] = 1500, 10, 25; exec(open("hold.py").read())'
stops sh -c '(python3 hold.py 1500 10 100 &); sleep 40'
echo '- echo began >>ledger; python3 hold.py 1500 10 100' >jobs.yaml
mac-pressure batch jobs.yaml; mac-pressure batch jobs.yaml
! ran_out && [ "$(cat ledger)" = began ] && ok stopped || fault 'the batch ran out of memory, or repeated its job'
