#!/bin/bash
# Another program fills memory. A pause would outlast the patience of the far end of the job's connection.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
cat >fetch.py <<'PY'
import socket, time
link = socket.create_connection(('127.0.0.1', 8123))
for _ in range(12): link.send(b'.'); time.sleep(1)
assert link.recv(2) == b'ok'
PY
python3 -c '
import socket
link = socket.create_server(("127.0.0.1", 8123)).accept()[0]; link.settimeout(5)
for _ in range(12): link.recv(1)
link.send(b"ok")' &
mac-pressure run --memory 10MiB -- sleep 20 & sleep 1
mac-pressure run --memory 10MiB -- python3 fetch.py & fetch=$!
sleep 2; python3 hold.py "$(up_to 94)" 8
wait $fetch && ok finished || fault 'the connection was lost'
