#!/bin/bash
# Only a session knows its temporary folder, which has no inodes left. A full volume that is read-only raises nothing.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
mkdir scratch frozen; mount -t tmpfs -o size=64m,nr_inodes=3000 none scratch; mount -t tmpfs -o size=1m none frozen
head -c 2M /dev/zero >frozen/all 2>/dev/null; mount -o remount,ro frozen
(cd frozen && TMPDIR=$T/scratch session 'sleep 200') &
monitor; sleep 15; says '"light":"GREEN"' || fault "lit with room: $(verdict | json 'v.reasons[0].text')"
mkdir scratch/jest; (cd scratch/jest && seq 4000 | xargs touch 2>/dev/null)
within 40 says "largest: $T/scratch/jest .2,999 files" || fault "not named: $(verdict | json 'v.culprits[0]?.text')"
says "\"light\":\"RED\",\"text\":\"[^\"]* on $T/scratch" || fault 'the reason does not say where'
mac-pressure report --export recent >trace.jsonl 2>/dev/null; mac-pressure record --count 1 >one.jsonl
for trace in trace one; do mac-pressure replay $trace.jsonl | grep -q "on $T/scratch" || fault "$trace.jsonl does not replay it"; done
ok named
