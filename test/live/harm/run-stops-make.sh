#!/bin/bash
# A stopped make leaves no half-written target that the next make takes for built, and a child gets to save its work.
. "$(dirname "$0")/../box.sh"
printf 'out:\n\t(echo half; python3 hold.py 200 3; echo whole) >out\n' >Makefile
mac-pressure run --max-memory 100MiB -- make && fault 'a stopped make passed for a success'
make; grep -q whole out || fault 'half a target was taken for built'
printf 'all: leak rows\nleak:\n\t-python3 hold.py 200 9\nrows:\n\tfor n in `seq 20`; do echo row >>$@; sleep .2; done\n' >Makefile
mac-pressure run --max-memory 100MiB -- make -j2 && fault 'a stopped make passed for a success'
sleep 1; make rows; [ "$(wc -l <rows)" = 20 ] || fault 'the end of another target was taken for built'
echo 'import os; os.system("python3 hold.py 200 9"); open("went-on", "w")' >careless.py
mac-pressure run --max-memory 100MiB -- python3 careless.py && fault 'a stopped driver passed for a success'
[ -e went-on ] && fault 'a stopped driver went on'
echo 'import signal, sys; signal.signal(15, lambda *_: sys.exit(open("saved", "w").close())); exec(open("hold.py").read())' >job.py
mac-pressure run --max-memory 100MiB -- sh -c 'python3 job.py 200 9; exit $?'
[ $? = 137 ] && within 5 test -e saved && ok tidy || fault 'the child got no TERM, or the stop did not show'
