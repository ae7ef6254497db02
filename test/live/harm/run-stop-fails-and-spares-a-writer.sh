#!/bin/bash
# At the floor a small worker that grows cannot pass off a part as success, and a steady child finishes its file.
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
echo 'import subprocess, time
subprocess.Popen(["python3", "save.py"]); held = [time.sleep(.025) or b"x" * (4 << 20) for _ in range(230)]' >leak.py
mac-pressure run -- python3 leak.py && broken 'not stopped'
is_whole() { [ "$(wc -l <data)" = 150 ]; }
within 20 is_whole || fault "the child wrote $(wc -l <data) of 150 rows"
ok whole
