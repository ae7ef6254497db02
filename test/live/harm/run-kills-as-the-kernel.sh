#!/bin/bash
# As memory runs out, a job loses only the step that leaks, and that step cannot pass for a success.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; echo 'run: {stopBelow: 150MiB}' >~/.mac-pressure/config.yaml
echo 'import signal, sys; signal.signal(15, lambda *_: sys.exit(0)); exec(open("hold.py").read())' >leak.py
cat >job.sh <<'SH'
echo edit >aside; sleep 60 & steady=$!
python3 leak.py 600 9 150; echo $? >>steps
python3 -c 'import subprocess; print(subprocess.run("python3 leak.py 600 9 150".split()).returncode)' >>steps
kill $steady && mv aside back
SH
mac-pressure run -- sh job.sh 2>said || fault "the job was ended: $(cat said)"
ran_out && fault 'memory ran out'
[ "$(grep -c 'emergency stop.*Killing only' said)" = 2 ] || fault "it did not say so: $(cat said)"
[ "$(xargs <steps)" = '137 -9' ] && [ -e back ] && ok 'went on' || fault "the steps gave $(xargs <steps)"
