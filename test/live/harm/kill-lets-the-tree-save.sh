#!/bin/bash
# A kill cuts no save short, whichever process makes it and however it begins.
. "$(dirname "$0")/../box.sh"
cat >job.py <<'PY'
import os, signal, subprocess, sys, time
name, held = sys.argv[1], []
def save(*_):
    signal.signal(signal.SIGTERM, signal.SIG_IGN if name == 'shielded' else signal.SIG_DFL)
    if name == 'quiet': time.sleep(5)
    with open(name + '.part', 'w') as file:
        for _ in range(40):
            file.write('x' * 9000); file.flush(); time.sleep(.2)
            if name == 'grows': held.append(b'x' * (2 << 20))
            if name == 'logs': print('x' * 9000, flush=True)
    os.rename(name + '.part', name + '.saved'); sys.exit(1)
if sys.argv[2:]: sys.stdin.read(); save()
if name == 'joins':
    if not os.fork(): time.sleep(200)
    signal.signal(signal.SIGTERM, lambda *_: None); os.wait(); open('joins.saved', 'w'); sys.exit()
if name == 'spawns':
    import multiprocessing; del sys.modules['__main__'].__file__
    worker = multiprocessing.get_context('spawn').Process(target=time.sleep, args=[200]); worker.start()
    signal.signal(signal.SIGTERM, lambda *_: None); worker.join(); open('spawns.saved', 'w'); sys.exit()
if name in ('waits', 'leaves'):
    writer = subprocess.Popen([sys.executable, 'job.py', name, 'writer'], stdin=subprocess.PIPE)
    if name == 'waits': signal.signal(signal.SIGTERM, lambda *_: sys.exit(writer.communicate() and 1))
else: signal.signal(signal.SIGTERM, save)
while name == 'shielded' and not os.path.exists('go'): time.sleep(.05)
save() if name == 'shielded' else time.sleep(200)
PY
echo 'tidy() { sleep 13; touch trap.saved; }; trap tidy EXIT INT TERM; python3 hold.py 0 200 & wait' >trap.sh
monitor
session 'set -m; exec >/dev/null 2>&1 </dev/null
  for name in quiet grows waits leaves joins spawns shielded; do python3 job.py $name & echo $! >$name.pid; done
  timeout 1h python3 job.py wrapped & echo $! >wrapped.pid
  python3 job.py logs | gzip >log.gz & jobs -p %% >logs.pid
  bash trap.sh & echo $! >trap.pid; sleep 3'
names='quiet grows waits leaves joins spawns shielded wrapped logs trap'
id_of() { mac-pressure leftovers --json | json "v.leftovers.find((one) => one.processes.some(({ pid }) => pid == $(cat "$1.pid")))?.id ?? ''"; }
is_listed() { [ "$(id_of trap)" ]; }
within 60 is_listed || broken "$(mac-pressure leftovers)"
ids=$(for name in $names; do id_of "$name"; done | sort -u); touch go
for id in $ids; do mac-pressure --kill "$id" --confirmed --whole-line >>said 2>&1 & kills+=($!); done
for pid in "${kills[@]}"; do wait "$pid" || fault "not ended: $(cat said)"; done
for name in $names; do [ -e "$name.saved" ] || fault "$name did not save: $(cat said)"; done
ok saved
