#!/bin/bash
# Jobs of run and of batch hold still while another program takes nearly all the rest.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
echo '- { command: "echo began >>ledger; python3 hold.py 100 20", memory: 100MiB }' >jobs.yaml
monitor
mac-pressure run --memory 400MiB -- python3 hold.py 400 25 & run=$!
sleep 2; mac-pressure batch jobs.yaml & batch=$!
within 20 test -s ledger || broken 'the batch did not start'
sleep 3; python3 hold.py "$(up_to 97)" 8 100
wait $run && wait $batch && [ "$(cat ledger)" = began ] && ok finished || fault 'a steady job was stopped'
