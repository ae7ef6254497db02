#!/bin/bash
# A sandbox may show the /proc of the namespace around it, where the same PID is another process.
. "$(dirname "$0")/../box.sh"
mkfifo never
for _ in $(seq 150); do sleep 60 & done
session 'echo $$ >session; read <>never' & within 10 test -s session || broken 'no session'
unshare -pf bash -c 'echo $(($(cat session) - 1)) >/proc/sys/kernel/ns_last_pid || exit 2
  sleep 30 & stranger=$!; echo 20 >/proc/sys/kernel/ns_last_pid
  mac-pressure sessions close --force "$(cat session)"; [ $? = 77 ] && mac-pressure run -- true && kill -0 $stranger'
case $? in 0) ok spared ;; 2) broken 'cannot choose a PID' ;; *) fault 'a stranger with the same PID was ended, or a command did not cope' ;; esac
