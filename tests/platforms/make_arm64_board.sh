#!/usr/bin/env bash
# Makes the virtual board's kernel and initramfs from Debian's arm64 packages, which are only unpacked.
# usage: make_arm64_board.sh FOLDER OLD_GLIBC
set -euo pipefail
folder=$1 old_glibc=$2
init=$(dirname "$0")/arm64_init.sh

recipe=$(cat "$0" "$init" | sha256sum)
[[ $(cat "$folder/.recipe" 2>/dev/null) != "$recipe" ]] || exit 0
echo "Making the arm64 board from Debian's packages"

# With nothing taken as installed, it fetches every dependency.
"$(dirname "$0")/private_apt.sh" "$folder/apt" bookworm arm64 /dev/null linux-image-arm64 tiny-initramfs \
  busybox bash dash coreutils diffutils findutils grep gzip libc-bin mawk sed tar util-linux \
  openssh-server gdb gdbserver nvidia-cuda-gdb python3-minimal

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir -p "$root"/{usr/{bin,sbin,lib},dev,proc,sys,tmp,run/sshd,opt}
for top in bin sbin lib; do ln -s "usr/$top" "$root/$top"; done
for package in "$folder"/apt/archives/*.deb; do
  dpkg-deb --fsys-tarfile "$package" | tar -xC "$root" --keep-directory-symlink --no-same-owner \
    --exclude='./usr/share/'{doc,info,locale,man}
done
ln -s mawk "$root/usr/bin/awk"
mkdir "$root/opt/glibc-2.28"
cp -aT "$old_glibc" "$root/opt/glibc-2.28/lib64"
install -m 755 "$init" "$root/init"

mv "$root"/boot/vmlinuz-* "$folder/kernel"
# All of the board is in memory, so it keeps only the drivers for its network and its shared folder.
find "$root/usr/lib/modules" -name '*.ko*' ! -name 'virtio*' ! -name '9p*' ! -name '*failover.*' \
  ! -name 'netfs.*' ! -name 'fscache.*' -delete
(cd "$root" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$folder/initramfs"
echo "$recipe" >"$folder/.recipe"
