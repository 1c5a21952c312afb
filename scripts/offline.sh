#!/bin/sh
# Runs a command with loopback as its only network, where the system allows that.
if unshare --net ip link set lo up 2>/dev/null; then
    exec unshare --net sh -c 'ip link set lo up && exec "$@"' offline "$@"
fi
echo "No network namespace is available; the runtimes get a dummy key and a local address." >&2
exec "$@"
