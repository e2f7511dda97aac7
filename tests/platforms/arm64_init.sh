#!/bin/sh
# The virtual board's first process. The kernel's command line sets `shared`, a folder of the host's.
set -eu
shared=${shared:?}
export PATH=/usr/sbin:/usr/bin

busybox mount -t proc proc /proc
busybox mount -t sysfs sysfs /sys
busybox mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts
busybox mount -t devpts -o gid=5 devpts /dev/pts
ln -s /proc/self/fd /dev/fd
chmod 1777 /tmp
ldconfig

busybox depmod
for module in virtio_mmio virtio_net virtio-rng 9pnet_virtio 9p; do busybox modprobe $module; done
busybox ip link set lo up
busybox ip link set eth0 up
busybox ip address add 10.0.2.15/24 dev eth0

# At the same path as on the host. Each test adds its account to the passwd there.
mkdir -p "$shared"
busybox mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 shared "$shared"
ln -s "$shared/passwd" /etc/passwd
printf 'root:x:0:\ntty:x:5:\n' >/etc/group
install -m 600 "$shared/host_key" /etc/ssh/host_key

cat >/etc/ssh/sshd_config <<CONFIG
HostKey /etc/ssh/host_key
AuthorizedKeysFile %h/../authorized_keys
PermitUserEnvironment yes
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
DisableForwarding yes
# These two save much emulated time: a cheap key exchange, and a place for gdb's compiled Python.
KexAlgorithms curve25519-sha256
SetEnv PYTHONPYCACHEPREFIX=/tmp/python
CONFIG
/usr/sbin/sshd -E /dev/console
# Through this, a test sets Yama's scope, which is 1 on a Jetson and 0 on Debian.
mkfifo -m 666 /run/ptrace_scope
while read -r scope; do echo "$scope" >/proc/sys/kernel/yama/ptrace_scope; done <>/run/ptrace_scope &
touch "$shared/ready"
# This shell stays, to reap orphans.
while :; do sleep 3600; done
