#!/bin/bash
# A script starts a batch with `nohup … &`. The Ctrl-C that ends the script's next command is not for the batch.
. "$(dirname "$0")/../box.sh"
echo '- touch began; sleep 4; touch finished' >jobs.yaml
nohup mac-pressure batch jobs.yaml >log 2>&1 & batch=$!
within 20 test -e began || broken "$(cat log)"
kill -INT $batch; wait $batch && [ -e finished ] || fault "it was interrupted: $(cat log)"
ok finished
