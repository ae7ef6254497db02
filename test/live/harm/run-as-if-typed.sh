#!/bin/bash
# More of what a command inherits, through the package's launcher and through the one that install writes.
. "$(dirname "$0")/../box.sh"
mac-pressure install --client claude --no-service >/dev/null 2>&1
same() {
  bare=$(R='' bash -c "$2" 2>&1; echo "exit $?")
  for launcher in mac-pressure "$HOME/.mac-pressure/bin/mac-pressure"; do
    wrapped=$(R="$launcher run --" bash -c "$2" 2>&1; echo "exit $?")
    [ "$bare" = "$wrapped" ] || { differ+="$1; "; diff <(echo "$bare") <(echo "$wrapped"); }
  done
}
same 'the whole environment' 'f() { :; }; export -f f; env -u PWD a.b=1 "c d=it'\''s" home=h entry=e _mp_node=n IFS=x OPTIND=7 v="$(printf "\351\n.")" $R /usr/bin/env | grep -avE "^(R|MAC_PRESSURE_RUN)=" | sort'
same 'a broken NODE_OPTIONS' 'NODE_OPTIONS="--require nothing" NODE_DEBUG=module $R printenv NODE_OPTIONS'
same 'ignored signals' 'trap "" HUP INT PIPE USR1; $R grep -E "^Sig(Ign|Blk)" /proc/self/status'
same 'umask and limits' 'umask 0777; ulimit -Ss 1024 -Sn 64 -Sc 0; $R sh -c "umask; cat /proc/self/limits"'
same 'descriptors' '$R ls /proc/self/fd 3</dev/null 9</dev/null 10</dev/null 200</dev/null'
same 'closed streams' '$R sh -c "ls /proc/\$\$/fd >&3; true" 3>&1 <&- >&- 2>&-'
same 'unread input' 'seq 3 | { $R sh -c "read a; echo \$a"; cat; }'
same 'its PID' '$R sh -c "echo \$\$ >pid" & wait; [ $! = "$(cat pid)" ]'
same 'no child that it did not start' '$R python3 -c "import os; os.wait()"'
same 'none as PID 1 either' 'MAC_PRESSURE_HOME=$(mktemp -d -p $T) timeout -s KILL 20 unshare -pf --kill-child --mount-proc $R python3 -c "import os; os.wait()"'
same 'a lock that it lets go' 'exec 200>lock; flock 200; $R sh -c "exec bash -c \"exec 200>&-; flock -w 5 lock echo free\"" & exec 200>&-; wait'
same 'a script without #!' 'echo "echo \"\$#\"" >"a=b"; chmod +x "a=b"; cp "a=b" plain; $R ./plain "" "*"; $R ./a=b 1'
same 'a bash script without #!' 'echo "[[ -n \$1 ]] && echo \"\$1\"; exit 3" >bashism; chmod +x bashism; $R ./bashism a; PATH=$PWD:$PATH; $R bashism b'
(ulimit -n 12; mac-pressure run -- echo ran 2>&1) | grep -qx ran || differ+='few descriptors; '
[ -z "${differ-}" ] && ok same || fault "$differ"
