#!/bin/bash
# At the floor a leak's idle workers are ended in the end, and `sort` does not store a part as the whole.
export RAM_MB=800; . "$(dirname "$0")/../box.sh"
echo 'import os, time
if not os.fork(): open("worker", "w").write(str(os.getpid())); time.sleep(200); os._exit(0)
if not os.fork():
    open("copier", "w").write(str(os.getpid()))
    copy = os.open("copy", os.O_WRONLY | os.O_CREAT)
    for _ in range(200): os.write(copy, b"row"); time.sleep(1)
    os._exit(0)
held = [time.sleep(.06) or b"x" * (4 << 20) for _ in range(230)]' >leak.py
seq 1000 >list
mac-pressure run -- bash -c 'python3 -c "print(1, flush=True); exec(open(\"hold.py\").read())" 920 0 60 | sort -o list' && broken 'not stopped'
mac-pressure run -- python3 leak.py && broken 'not stopped'
[ "$(wc -l <list)" = 1000 ] || fault 'sort replaced the list'
has_gone() { ! alive "$(cat worker)"; }
within 130 has_gone || fault 'an idle worker stays'
alive "$(cat copier)" && ok ended || fault 'a slow worker was ended too'
