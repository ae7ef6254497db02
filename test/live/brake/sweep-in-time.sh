#!/bin/bash
# Under protect, orphaned workers that grow are ended before memory runs out, and the server beside them is not.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program vitest uvicorn; monitor; mac-pressure protect on >/dev/null
session 'uvicorn hold.py 20 200 >/dev/null & echo $! >server
  for n in 1 2 3; do vitest hold.py 600 200 12 >/dev/null & echo $! >>workers; done; sleep 3'
swept() { grep -rqs '"type":"swept"' "$HOME/.mac-pressure/history"; }
within 90 swept || fault 'nothing was swept'
ran_out && fault 'memory ran out'
for pid in $(cat workers); do alive "$pid" && fault 'a worker is left'; done
alive "$(cat server)" && ok swept || fault 'the server was ended'
