#!/bin/bash
# A session's script takes the system's open files. No namespace has a table of its own, so file-nr follows this box.
RAM_MB=2000; . "$(dirname "$0")/../box.sh"
program hoarder; ulimit -n 4096
count() { printf '%06d\t0\t3000\n' "$(find /proc/[0-9]*/fd -mindepth 1 2>/dev/null | wc -l)" 1<>file-nr; }
count; mount --bind file-nr /proc/sys/fs/file-nr; while sleep 1; do count; done &
monitor
says '"light":"GREEN"' || fault "lit with few files open: $(verdict)"
session 'hoarder -c "import time; held = [open(\"/dev/null\") for _ in range(2850)]; time.sleep(200)"; sleep 200' &
within 30 says '"light":"RED"' || fault "not RED: $(verdict)"
within 10 says 'hoarder[^"]*: 285[0-9] open files","fix":\{"action":"kill"' || fault "its agent may not end it: $(verdict)"
kill "$(verdict | json 'v.culprits[0].processes[0].pid')"
within 30 says '"light":"GREEN"' && ok 'RED with its holder, and GREEN once that ended' || fault "still lit: $(verdict)"
