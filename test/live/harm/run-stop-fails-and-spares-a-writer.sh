#!/bin/bash
# At the floor a small worker that grows cannot pass off a part as success, and a steady child or filter finishes its file.
export RAM_MB=800; . "$(dirname "$0")/../box.sh"
cat >worker.py <<'PY'
import time
try: held = [time.sleep(.06) or b'x' * (2 << 20) for _ in range(150)]
except KeyboardInterrupt: pass
PY
echo 'import subprocess
model = b"x" * (600 << 20); subprocess.run(["python3", "worker.py"], check=True); open("committed", "w")' >driver.py
mac-pressure run -- python3 driver.py && fault 'a stopped job exited with 0'
[ -e committed ] && fault 'a part was taken for the whole'

echo 'import time
with open("data", "w") as file:
    for row in range(150): print(row, file=file, flush=True); time.sleep(.06)' >save.py
echo 'import os, subprocess, time
subprocess.Popen("sleep 8; python3 save.py && mv data moved", shell=True)
if not os.fork(): time.sleep(12); open("forked", "w"); os._exit(0)
held = [time.sleep(.025) or b"x" * (4 << 20) for _ in range(230)]' >leak.py
mac-pressure run -- python3 leak.py && broken 'not stopped'
within 30 test -e moved -a -e forked || fault "a steady child was cut short: $(ls)"
mac-pressure run -- bash -c 'set -o pipefail; python3 -c "print(1, flush=True); exec(open(\"hold.py\").read())" 920 0 60 | gzip >rows.gz' && broken 'not stopped'
within 5 gzip -t rows.gz && [ "$(zcat rows.gz)" = 1 ] || fault 'gzip lost the finished rows'
echo rows >table; printf '.PHONY: always\ntable: always\n\ttouch table && python3 hold.py 920 0 60 && echo done\n' >Makefile
mac-pressure run -- make && broken 'not stopped'
[ -s table ] || fault "make deleted a target that the kernel's kill would have left"
ok whole
