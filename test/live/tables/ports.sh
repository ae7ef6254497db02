#!/bin/bash
# A session's script holds the ephemeral ports of this network namespace, and then closes its connections.
RAM_MB=2000; . "$(dirname "$0")/../box.sh"
echo '40000 40499' >/proc/sys/net/ipv4/ip_local_port_range || broken 'the range cannot be narrowed'
program backend crawler; ulimit -n 2048
cat >serve.py <<'PY'
import socket
server = socket.create_server(('127.0.0.1', 5432), backlog=600); held = []
while True: held.append(server.accept())
PY
cat >connect.py <<'PY'
import os, socket, time
def after(name):
    while not os.path.exists(name): time.sleep(.1)
connect = lambda count: [socket.create_connection(('127.0.0.1', 5432)) for _ in range(count)]
held = connect(260); after('more'); held += connect(230); after('close')
PY
backend serve.py & sleep 1
session 'crawler connect.py; sleep 200' & sleep 2; monitor; sleep 6
says '"light":"GREEN"' || fault "lit by 520 sockets on 260 ports: $(verdict)"
touch more
within 30 says '"light":"RED"' || fault "not RED with 10 ports left: $(verdict)"
within 10 says 'crawler[^"]*: 490 ephemeral ports' || fault "the holder is not named: $(verdict)"
touch close
within 30 says '490 ephemeral ports are kept by closed connections[^"]*port 5432' || fault "closed ports are not told: $(verdict)"
says '"action":"kill"' && fault 'offers a kill for ports that no process holds'
within 100 says '"light":"GREEN"' && ok 'the holder, then the closed connections, then GREEN' || fault "still lit: $(verdict)"
