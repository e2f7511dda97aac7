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

# usage: try_installed PREFIX
try_installed() {
  ls "$1"/share/man/man1/cudap.1* "$1"/share/emacs/site-lisp/{dap-cudap,dape-cudap,cudap-prompts}.el \
    "$1"/share/nvim/site/pack/cudap/start/cudap/lua/cudap/init.lua
  CUDAP=$place/$1/bin/cudap "$demo"
}

# Tries both ways to build in docs/getting-started.md. They share a build folder, so the second compiles little.
from_source() {
  local prefix libraries had_libssh2=''
  git clone --quiet "file://$checkout" clone
  (
    cd clone
    # Only the newest systems have a Boost that will do.
    [[ ! -d $checkout/.tools/boost ]] || export CMAKE_PREFIX_PATH=$checkout/.tools/boost
    cmake -S . -B build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release
    cmake --build build >/dev/null
    cmake --install build --prefix "$place/plain" >/dev/null
    unset CMAKE_PREFIX_PATH
    ./dev build >/dev/null
    cmake --install build --prefix "$place/usr" >/dev/null
  )
  [[ ! -d clone/.tools/libssh2 ]] || had_libssh2=yes
  rm -rf clone

  for prefix in plain usr; do
    libraries=$(ldd $prefix/bin/cudap && readelf -d $prefix/bin/cudap)
    if grep -F -e 'not found' -e "$place/clone" -e "$checkout/.tools/libssh2" <<<"$libraries"; then exit 1; fi
    try_installed $prefix
  done
  [[ -n $had_libssh2 ]] || return 0
  # It has the libssh2 that RSA keys need, and a libcrypto that reads no settings from the clone.
  grep -F "$place/usr/bin/../lib/cudap/libssh2" <<<"$libraries"
  if grep -rlF "$place/clone" usr/lib; then exit 1; fi
}

case $2 in
  tar) tar -xzf "$checkout"/dist/*-x86_64.tar.gz --strip-components=1 -C usr ;;
  deb) dpkg-deb -x "$checkout"/dist/*_amd64.deb . ;;
  source)
    from_source
    exit
    ;;
esac
try_installed usr

# Beyond glibc, it must need only what it carries.
libraries=$(ldd usr/bin/cudap)
grep -F "$place/usr/bin/../lib/cudap/libssh2" <<<"$libraries"
if grep -F '=>' <<<"$libraries" | grep -vF "$place/usr/" | grep -vE 'lib(c|m|dl|rt|pthread)\.so'; then exit 1; fi
[[ $(patchelf --print-rpath usr/bin/cudap) == "\$ORIGIN/../lib/cudap" ]]

# The demo runs once more, on a glibc older than the promised one.
glibc=$(echo "$checkout"/.tools/portable/*-conda-linux-gnu/sysroot/lib64)
printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s"\n' "$glibc/ld-2.17.so" "$glibc" "$place/usr/bin/cudap" >old
chmod +x old
CUDAP=$place/old "$demo"
