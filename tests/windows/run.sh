#!/usr/bin/env bash
# Runs the tests of cudap.exe in a Wine prefix of their own, which has no drive but C:.
# usage: run.sh TOOLS TEST_PROGRAM ZIP [DOCTEST_OPTION...]
set -euo pipefail
tools=$1 tests=$2 zip=$3
shift 3
here=$(dirname "$(realpath "$0")")
place=$(mktemp -d)
export WINEPREFIX=$place/prefix

# usage: wrap NAME PROGRAM
wrap() {
  # Wine names the profile's folder after USER.
  printf '#!/bin/bash\nexec env %s "$@"\n' "$(printf '%q ' HOME="$place" USER='Zoë Ann' LC_ALL=C.UTF-8 \
    WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' DISPLAY= SSH_AUTH_SOCK= \
    LD_LIBRARY_PATH="$tools/wine/usr/lib/x86_64-linux-gnu" "$tools/wine/usr/lib/wine/$2")" >"$place/$1"
  chmod +x "$place/$1"
}
wrap wine wine64
wrap wineserver wineserver
# This ends the programs of this prefix, and of no other.
trap '"$place/wineserver" -k || :; "$place/wineserver" -w; rm -rf "$place"' EXIT

boot() { "$place/wine" wineboot "$@" &>"$place/log" || { cat "$place/log" && exit 1; }; }
boot --init
"$place/wineserver" -w
# Wine's services start now and stay, since they would otherwise inherit the pipes of a test.
"$place/wineserver" -p
boot
rm "$WINEPREFIX/dosdevices/z:"

python3 -m zipfile -e "$zip" "$place/unpacked"
mv "$place"/unpacked/* "$WINEPREFIX/drive_c/Program Files/cudap"

openssh=$WINEPREFIX/drive_c/windows/system32/OpenSSH
mkdir "$openssh"
"$tools/mingw/bin/x86_64-w64-mingw32-g++" -std=c++20 -Wall -Wextra -Werror -municode -static \
  "$here/stand_ins/openssh.cpp" -lws2_32 -o "$openssh/ssh.exe"
for name in ssh-keygen ssh-agent nc; do cp "$openssh/ssh.exe" "$openssh/$name.exe"; done

CUDAP_TEST_WINE=$place/wine CUDAP_TEST_OPENSSH=$here/stand_ins/openssh.py "$tests" "$@"
