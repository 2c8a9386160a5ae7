#!/bin/sh
# systemd-up.sh RUNTIME_DIRECTORY: a user's systemd in namespaces of its own, which ends with this process. It needs root.
if [ $$ != 1 ]; then
  exec unshare --mount --pid --cgroup --fork --kill-child --mount-proc sh "$0" "$@"
fi
set -e
mount -t tmpfs tmpfs /run
mkdir -p /run/systemd/system
mount -t tmpfs tmpfs /sys/fs/cgroup
mkdir /sys/fs/cgroup/systemd
mount -t cgroup -o none,name=systemd cgroup /sys/fs/cgroup/systemd
# As process 1, systemd would take itself for the system's own.
XDG_RUNTIME_DIR=$1 /lib/systemd/systemd --user
exit
