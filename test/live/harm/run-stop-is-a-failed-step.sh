#!/bin/bash
# What waits for a stopped step tidies up as it would had the kernel ended that step: once, and knowing of the failure.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; echo 'run: {stopBelow: 150MiB}' >~/.mac-pressure/config.yaml
leak='python3 ../hold.py 120 9' line=80MiB
stop() { # NAME COMMAND...
  mkdir "$1"; cd "$1" || exit; shift; cat >job
  mac-pressure run --max-memory $line -- "$@" >said 2>&1 && echo "passed: $PWD"
  grep -q 'emergency stop' said || echo "not stopped: $PWD"
  within 6 test -e tidied; sleep .3
  [ "$(cat tidied)" = once ] && [ ! -e went-on ] || echo "untidy, or went on: $PWD"
}
tidy='echo once >>tidied'
{
  (stop dash-exit dash job <<<"trap '$tidy' EXIT; $leak")
  (stop not-twice dash job <<<"set -e; trap '$tidy' EXIT INT TERM; $leak | cat; touch went-on")
  (stop term-only bash job <<<"set -e; trap '$tidy' TERM; $leak; touch went-on")
  (stop knows bash job <<<"set -e; trap '[ \$? = 0 ] || $tidy' EXIT; $leak; touch went-on")
  (stop handler dash job <<<"$leak || { sleep 2.5; $tidy; exit 1; }; touch went-on")
  (stop logged bash job <<<"exec > >(tee log); trap 'sleep .3; echo tidying; $tidy' EXIT; $leak; touch went-on")
  (stop inner-first bash job <<<"trap 'mv inner tidied' EXIT; dash -ec \"trap 'sleep .5; echo once >inner' EXIT; $leak\"; touch went-on")
  (stop part bash job <<<"trap 'sleep .3; $tidy' EXIT; { $leak; echo rest; } | (cat >part; touch went-on)")
  leak='python3 ../hold.py 600 9 100' line=1GiB
  (stop careless dash job <<<"trap '$tidy; exit 1' EXIT; $leak; echo done")
  (stop foreground bash job <<<"trap '$tidy' EXIT; $leak & sh -c 'until [ -e tidied ]; do sleep .1; done; sleep 1; touch went-on'"; sleep 1.5; ls went-on)
  (stop finally python3 job <<<"import os, subprocess
try: subprocess.run('$leak'.split(), check=True); open('went-on', 'w')
finally: os.system('$tidy')")
} >wrong 2>/dev/null
[ -s wrong ] && fault "$(cat wrong)" || ok 'failed, and tidy'
