#!/bin/bash
# Five sessions keep their temporary folders on a mount that never answers, and then another volume fills.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
mkdir dead; exec 9<>/dev/fuse || broken 'no FUSE'
sleep 150 & SERVER=$!
mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 none "$T/dead" || broken 'no FUSE'; exec 9>&-
for n in 1 2 3 4 5; do TMPDIR=$T/dead/$n session 'sleep 150' & done
mount -o remount,size=16m /dev/shm; monitor
within 30 says "\"blind\":[^]]*$T/dead" || fault 'the dead mount is not said to be blind'
head -c 20M /dev/zero >/dev/shm/cache.bin 2>/dev/null
within 30 says '"light":"RED".*largest: /dev/shm/cache.bin' || fault 'the other volumes are blind'
sleep 20; says '"blind":[^]]*"(disk|files|volumes)"' && fault "blind: $(verdict | json v.blind)"
timeout -s KILL 40 mac-pressure record --count 1 >one.jsonl; [ $? = 137 ] && fault 'record does not end'
grep -q /dev/shm one.jsonl || fault 'record has no volumes'
kill $MONITOR; has_stopped() { ! alive $MONITOR; }
within 15 has_stopped || fault 'the monitor does not stop'
kill $SERVER; ok 'the others are seen'
