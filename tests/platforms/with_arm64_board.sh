#!/usr/bin/env bash
# Boots the virtual board, and runs a command with CUDAP_TEST_VIRTUAL_BOARD set to the folder it shares.
# usage: with_arm64_board.sh TOOLS COMMAND...
set -euo pipefail
tools=$1
shift
shared=$(mktemp -d /tmp/cudap_arm64.XXXXXX)
trap '[[ -z ${qemu-} ]] || { kill "$qemu"; wait "$qemu" || :; }; rm -rf "$shared"' EXIT

# The board's accounts must own the shared files, and must not be root.
account=$EUID as_account=()
((account != 0)) || account=1000 as_account=(unshare --user --map-user=1000 --map-group=1000)
printf 'root:*:0:0::/:/bin/sh\nsshd:*:100:100::/run/sshd:/bin/false\n' >"$shared/passwd"
echo "$account" >"$shared/account"
ssh-keygen -q -t ed25519 -N '' -f "$shared/host_key"
python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])' \
  >"$shared/port"

# The Cortex-A57 is the Nano's and the TX2's core. With restrict=on, the board can reach nothing.
# One core and fixed addresses are what make the emulation of many short processes bearable.
"${as_account[@]}" env "LD_LIBRARY_PATH=$tools/qemu/usr/lib/x86_64-linux-gnu:$tools/qemu/lib/x86_64-linux-gnu" \
  "$tools/qemu/usr/bin/qemu-system-aarch64" -machine virt -cpu cortex-a57 -smp 1 -m 2G \
  -nodefaults -no-reboot -display none -serial "file:$shared/console" \
  -kernel "$tools/arm64-board/kernel" -initrd "$tools/arm64-board/initramfs" \
  -append "console=ttyAMA0 quiet panic=-1 mitigations=off norandmaps init_on_alloc=0 audit=0 shared=$shared" \
  -netdev "user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:$(<"$shared/port")-:22" \
  -fsdev "local,id=shared,path=$shared,security_model=none" \
  -device virtio-net-device,netdev=net -device virtio-9p-device,fsdev=shared,mount_tag=shared \
  -device virtio-rng-device &
qemu=$!

until [[ -e $shared/ready ]]; do
  if ((SECONDS > 300)) || ! kill -0 "$qemu"; then
    echo "The arm64 board did not boot:" >&2
    cat "$shared/console" >&2
    exit 1
  fi
  sleep 0.5
done
echo "The arm64 board booted in $SECONDS s."
CUDAP_TEST_VIRTUAL_BOARD=$shared "$@"
