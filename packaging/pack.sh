#!/usr/bin/env bash
# Packs an installed tree.
# usage: pack.sh x86_64|aarch64|windows TREE FOLDER tar|deb|zip|vsix...
set -euo pipefail
cpu=$1 tree=$(realpath "$2") folder=$(realpath -m "$3")
shift 3
# Not from cudap itself, which may be for another CPU.
version=$(grep -oP '^project\(cudap VERSION \K[0-9.]+' CMakeLists.txt)
case $cpu in
  x86_64) architecture=amd64 target=linux-x64 ;;
  aarch64) architecture=arm64 target=linux-arm64 ;;
  windows) target=win32-x64 ;;
esac
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
umask 022
mkdir -p "$folder"

pack_tar() {
  local name=cudap-$version-linux-$cpu
  cp -a "$tree" "$scratch/$name"
  tar -C "$scratch" --owner=0 --group=0 -czf "$folder/$name.tar.gz" "$name"
}

pack_zip() {
  local name=cudap-$version-windows-x86_64
  cp -a "$tree" "$scratch/$name"
  (cd "$scratch" && cmake -E tar cf "$folder/$name.zip" --format=zip "$name")
}

pack_deb() {
  local root=$scratch/deb
  mkdir -p "$root/DEBIAN"
  cp -a "$tree" "$root/usr"
  gzip -9n "$root/usr/share/man/man1/cudap.1"
  mv "$root/usr/share/doc/cudap/LICENSE" "$root/usr/share/doc/cudap/copyright"
  cat >"$root/DEBIAN/control" <<CONTROL
Package: cudap
Version: $version
Architecture: $architecture
Maintainer: The cudap authors
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: libc6 (>= 2.27), openssh-client
Section: devel
Priority: optional
Description: debug CUDA programs on an NVIDIA Jetson from your editor
 A Debug Adapter Protocol server that runs cuda-gdb on a board over SSH,
 with plug-ins for Neovim and Emacs.
CONTROL
  # xz, because the dpkg of Ubuntu 18.04 as released knows no zstd.
  dpkg-deb -Zxz --root-owner-group --build "$root" "$folder/cudap_${version}_$architecture.deb" >/dev/null
}

pack_vsix() {
  rm -rf vscode-extension/server
  cp -a "$tree" vscode-extension/server
  rm -rf vscode-extension/server/share/{emacs,man,nvim}
  cp LICENSE vscode-extension
  npm --prefix vscode-extension run --silent package -- --target "$target" \
    --out "$folder/cudap-$version-$target.vsix" >/dev/null
}

for format; do "pack_$format"; done
