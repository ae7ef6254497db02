#!/bin/bash
# A script sets edits aside, runs a tool that leaks, and puts them back in its EXIT trap. A stop lets it.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
git init -q r; cd r; git config user.email a@b; git config user.name a; echo old >f; git add f; git commit -qm1
cat >../check.sh <<'SH'
set -e; patch=$(git diff); git checkout -q -- .
trap 'echo "$patch" | git apply' EXIT
python3 ../hold.py 1500 5 200
SH
echo edit >f; mac-pressure run -- bash ../check.sh && fault 'it passed for a success'
restored() { [ "$(cat f)" = edit ]; }
within 5 restored && ok 'the edit is back' || fault 'the edit is gone'
