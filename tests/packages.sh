#!/usr/bin/env bash
# Runs the demo with a cudap that was installed in one way, outside the checkout.
# usage: packages.sh DEMO tar|deb|source
set -euo pipefail
demo=$1
checkout=$(realpath "$(dirname "$0")/..")
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"
mkdir usr

case $2 in
  tar) tar -xzf "$checkout"/dist/*-x86_64.tar.gz --strip-components=1 -C usr ;;
  deb) dpkg-deb -x "$checkout"/dist/*_amd64.deb . ;;
  source)
    git clone --quiet "file://$checkout" clone
    cmake -S clone -B build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release
    cmake --build build >/dev/null
    cmake --install build --prefix usr
    rm -rf clone build
    ;;
esac
ls usr/share/man/man1/cudap.1* usr/share/emacs/site-lisp/dap-cudap.el \
  usr/share/nvim/site/pack/cudap/start/cudap/lua/cudap/init.lua
CUDAP=$place/usr/bin/cudap "$demo"
[[ $2 != source ]] || exit 0

# Beyond glibc, it must need only what it carries.
libraries=$(ldd usr/bin/cudap)
grep -F "$place/usr/bin/../lib/cudap/libssh2" <<<"$libraries"
if grep -F '=>' <<<"$libraries" | grep -vF "$place/usr/" | grep -vE 'lib(c|m|dl|rt|pthread)\.so'; then exit 1; fi
[[ $(patchelf --print-rpath usr/bin/cudap) == "\$ORIGIN/../lib/cudap" ]]

# Once more, on a glibc older than the promised one.
glibc=$(echo "$checkout"/.tools/portable/*-conda-linux-gnu/sysroot/lib64)
printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s"\n' "$glibc/ld-2.17.so" "$glibc" "$place/usr/bin/cudap" >old
chmod +x old
CUDAP=$place/old "$demo"
