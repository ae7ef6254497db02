#!/bin/bash
# A headless browser that an ended session started is now driven by the person, on a machine with many open ports.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
cat >serve.py <<'PY'
import socket
held = b'x' * (190 << 20); port = socket.create_server(('127.0.0.1', 9222)); port.accept()[0].recv(1)
PY
program headless_shell; monitor
session 'headless_shell serve.py >/dev/null 2>&1 & echo $! >pid; sleep 12' & session=$!
sleep 5; python3 -c 'import socket, time
ports = [socket.create_server(("127.0.0.1", 0)) for _ in range(100)]
driver = socket.create_connection(("127.0.0.1", 9222)); time.sleep(200)' &
wait $session; within 55 has_culprit
session "mac-pressure --kill $(cat pid)"
alive "$(cat pid)" && ok spared || fault 'a browser with a live driver was killed without consent'
