#!/bin/sh
# Stands in for Netdata's own script, which asks the network about the machine. Without one, streaming aborts.
cat <<INFO
NETDATA_HOST_OS_NAME=$(uname -s)
NETDATA_HOST_OS_ID=$(uname -s)
NETDATA_HOST_OS_VERSION=$(uname -r)
NETDATA_SYSTEM_KERNEL_NAME=$(uname -s)
NETDATA_SYSTEM_KERNEL_VERSION=$(uname -r)
INFO
