# shellcheck shell=dash disable=SC2154
# Sourced by init. Plays `story` under `guard`, hands over the kernel's trace, and stops the guest.
PATH=$PATH:/opt/work/unwatched:/opt/work/unwatched/bin
tracing=/sys/kernel/tracing
mount -t tracefs tracefs $tracing
# KILL, TERM, CONT and STOP, each with its sender, so that no guard is taken at its word.
echo 'sig == 9 || sig == 15 || sig == 18 || sig == 19' >$tracing/events/signal/signal_generate/filter
echo 1 >$tracing/events/signal/signal_generate/enable
echo 1 >$tracing/options/record-cmd

home=/home/dev/.mac-pressure
case $guard in
  # With the arguments of Debian's service.
  earlyoom) earlyoom -r 3600 & ;;
  protect)
    (as_user 'mac-pressure install --client claude --no-service')
    as_user 'mac-pressure start --engine builtin' &
    until [ -s $home/published/verdict.json ]; do sleep 1; done
    (as_user 'mac-pressure protect on')
    ;;
esac
gauge &
grep MemTotal /proc/meminfo
as_user "director $story"

echo 0 >$tracing/tracing_on
kill -KILL -1
[ "$guard" != protect ] || cat $home/history/events.jsonl $home/logs/*
stty -F /dev/ttyS1 raw
gzip -1 <$tracing/trace >/dev/ttyS1
sleep 1
reboot -f
