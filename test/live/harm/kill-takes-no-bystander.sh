#!/bin/bash
# A disposable leftover needs consent if work would die with it. A step that could cost make's target needs a choice.
# A reader is ended too, though a helper of the target holds its pipe.
. "$(dirname "$0")/../box.sh"
echo rows >corpus.db; echo rows >data.csv; echo rows >sorted; mkfifo progress
echo 'import time
while True: print("loss 1", flush=True); time.sleep(.2)' >train.py
echo 'import unittest, time
class T(unittest.TestCase):
    def test(self): time.sleep(200)' >test_a.py
echo 'import time
file = open("corpus.db", "a"); file.write("more"); file.flush(); time.sleep(200)' >ingest.py
echo 'import sys
try: rows = sys.stdin.read()
except KeyboardInterrupt: rows = ""
open("data.csv", "w").write(rows)' >store.py
echo 'import subprocess, time
helper = subprocess.Popen(["cat"], stdin=subprocess.PIPE); time.sleep(200)' >export.py
printf '.PHONY: always\ncorpus.db: always\n\tpython3 ingest.py && echo done\n' >Makefile
program exporter; monitor; sleep 3
export line='trap "kill 0" EXIT; python3 hold.py 0 200 >job.log 2>&1 & python3 -m unittest test_a'
session 'set -m; exec >/dev/null 2>&1 </dev/null
  setsid bash -c "nohup python3 train.py >progress 2>&1 &"; setsid grep nan progress &
  bash -c "$line" & make & exporter export.py | python3 store.py & bash -c "timeout 300 python3 hold.py 1 200 | sort -o sorted & wait" & sleep 12'
is_listed() { mac-pressure leftovers --json | grep -q "\"pid\":$(pgrep -f "$1"),"; }
end() { within 40 is_listed "$1" || broken "$1: $(mac-pressure leftovers)"; session "mac-pressure --kill $(pgrep -f "$1") ${2-}" >said 2>&1; }

end '^grep nan' && fault "a nohup job lost its reader: $(cat said)"
end '^python3 -m unittest' && fault "a trap ended a job: $(cat said)"
end '^python3 ingest' --confirmed; grep -q 'first copy .*corpus.db' said && [ -e corpus.db ] || fault "make: $(cat said)"
end '^exporter' '--confirmed --whole-line' || broken "$(cat said)"
sleep 1; [ -s data.csv ] || fault 'a reader took its signal for the end of its input'
end '^python3 hold.py 1 ' '--confirmed --whole-line' || broken "$(cat said)"
sleep 1; [ -s sorted ] || fault 'a reader in the background stored a part'
ok spared
