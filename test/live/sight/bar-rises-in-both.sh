#!/bin/bash
# A bar that is raised puts the light out at once, though Netdata had lit it too, and the light stays out.
RAM_MB=1024; ENGINE=netdata; . "$(dirname "$0")/../box.sh"
monitor; mac-pressure threshold ram.yellow 40 || fault 'not moved'
python3 hold.py "$(up_to 50)" 100 100 >/dev/null &
by_netdata() { says '"engine":"netdata"' && says "\"light\":\"$1\""; }
within 60 by_netdata YELLOW || fault 'Netdata does not light at the lower bar'
mac-pressure threshold ram.yellow 70%
within 15 says mac_pressure_ram && fault 'still lit under the raised bar'
within 60 by_netdata GREEN && ok dark || fault 'Netdata does not agree'
