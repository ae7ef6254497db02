#!/bin/bash
# As memory runs out, a stop takes no more than the kernel would: one worker, and no steady step in the background.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; echo 'run: {stopBelow: 150MiB}' >~/.mac-pressure/config.yaml
cat >forks.py <<'PY'
import multiprocessing, sys
sys.argv[1:] = 108, 2, 15
workers = [multiprocessing.Process(target=exec, args=(open('hold.py').read(), {})) for _ in range(4)]
for worker in workers: worker.start()
for worker in workers: worker.join()
PY
mac-pressure run -- python3 forks.py >out 2>said
grep -q 'emergency stop' said || broken 'not stopped'
[ "$(grep -o finished out | wc -l)" = 3 ] || fault "three of four workers fit, but: $(cat said out)"
# Node wipes out the mark of a background step.
echo 'const held = []; setInterval(() => held.push(Buffer.alloc(4 << 20, 1)), 100); setTimeout(process.exit, 2e4)' >leak.js
echo 'for n in 1 2; do python3 hold.py 60 5 15 & done; for n in 1 2; do node leak.js & done; wait; touch went-on' >job.sh
mac-pressure run -- bash job.sh 2>said | cat >out
[ "${PIPESTATUS[0]}" != 0 ] && [ "$(grep -o finished out | wc -l)" = 2 ] || fault "two workers fit, but: $(cat said out)"
ran_out && fault 'the second leak was not stopped'
seq 2 | mac-pressure run -- xargs -P2 -I{} python3 hold.py 600 9 60 2>said | cat >out
ran_out && fault 'the worker that xargs left behind was not stopped'
echo 'python3 hold.py 600 9 100; touch went-on' >job.sh
mac-pressure run -- python3 -c 'import os; os.system("bash job.sh; exit"); os.system("python3 hold.py 300 1 >out")' 2>said ||
  fault "the driver was ended with its script: $(cat said)"
echo 'sleep 100 & echo $! >steady; python3 hold.py 600 9 100 | (cat; touch cut-off) & wait; touch went-on' >job.sh
env --default-signal mac-pressure run -- bash job.sh 2>said && fault 'passed'
[ -e went-on ] || [ -e cut-off ] && fault 'the script went on'
alive "$(cat steady)" && grep -q 'in the background' said && ok 'one went' || fault "the steady step: $(cat said)"
