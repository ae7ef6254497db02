#!/bin/bash
# A peak of seconds costs about a minute of light, and the check says how long is left.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
mac-pressure threshold ram.yellow 40 >/dev/null; monitor
python3 hold.py 500 10 >/dev/null &
within 30 says '"light":"YELLOW"' || broken 'the peak was not seen'
within 30 says '"clearsAt"' || fault 'no time is given'
mac-pressure | grep -E 'resume a step at a time.* in about [0-9]+ s' || fault 'the check does not say how long is left'
sleep 40; says '"light":"YELLOW"' || fault 'dark before the minute was over'
within 35 says '"light":"GREEN"' && ok dark || fault 'still lit'
