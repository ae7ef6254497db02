#!/bin/bash
# A job that `--kill` or `sessions close` ended is half-done, though it leaves with 0 on TERM.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
monitor; program trainer; mkfifo never
{ echo 'import os, signal, sys; signal.signal(15, lambda *_: sys.exit(0)); open("pid", "w").write(str(os.getpid()))'; cat hold.py; } >train.py
echo 'trap "exit 0" TERM; echo $$ >session; read <>never' >agent
echo '- claude agent' >agent.yaml; echo '- trainer train.py 760 100 80' >train.yaml

mac-pressure batch agent.yaml >log 2>&1 & batch=$!
within 30 test -s session || broken "$(cat log)"
sleep 2; mac-pressure sessions close --force "$(cat session)" || broken 'not closed'
wait $batch; grep -q '1 half-done' log || fault "after close: $(cat log)"

mac-pressure batch train.yaml >log 2>&1 & batch=$!
within 30 test -s pid && within 90 says "\"pid\":$(cat pid)\b" || broken "$(verdict; cat log)"
mac-pressure --kill "$(cat pid)" --confirmed
wait $batch; grep -q '1 half-done' log || fault "after --kill: $(cat log)"

echo '- mac-pressure run --max-memory 60MiB -- python3 hold.py 100 5 20 | gzip >out.gz' >inner.yaml
mac-pressure batch inner.yaml >log 2>&1; grep -q '1 half-done' log || fault "after a stop within it: $(cat log)"
ok half-done
