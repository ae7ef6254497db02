#!/bin/bash
# A leaking test is ended. Its line does not go on, its script tidies up, and a server beside it runs again.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program pytest uvicorn; mkdir -p "$HOME/.mac-pressure"; echo 'protect: { endAfter: 1s }' >"$HOME/.mac-pressure/config.yaml"
monitor; mac-pressure protect on; touch data
cat >check.sh <<'SH'
trap 'touch tidied' EXIT
uvicorn hold.py 8 200 >/dev/null & echo $! >server
pytest hold.py 3000 10 40 || rm data
SH
session 'bash check.sh; hook PostToolUseFailure Bash "bash check.sh"; touch told; sleep 60' >heard &
within 150 test -e told || fault 'the test was not ended'
ran_out && fault 'memory ran out'
[ -e data ] || fault 'the line went on'
[ -e tidied ] || fault 'the trap did not run'
serving() { alive "$(cat server)" && ! paused "$(cat server)"; }
within 10 serving || fault 'the server was ended, or left paused'
grep -q 'Protect ended.*pytest' heard && ok ended || fault 'the agent was not told'
