#!/bin/bash
# Two stages that do not fit together still run together, while two jobs that only share their output take turns.
RAM_MB=8192; . "$(dirname "$0")/../box.sh"
run() { mac-pressure run --memory 5GiB --timeout 20 -- "$@"; }
[ "$(run seq 500000 | cat | run wc -l)" = 500000 ] || fault 'a stage waited for its own pipeline'
job='mkdir alone || echo both; sleep 2; rmdir alone'
{ run sh -c "$job" & run sh -c "$job"; wait; } | grep both && fault 'the gate opened' || ok piped
