#!/usr/bin/env bash
# Builds the tree that the two packages for Windows hold. `./dev package windows` runs it.
# usage: build.sh TOOLS TREE
set -euo pipefail
source packaging/licenses.sh
tools=$1 tree=$2
libraries=$tools/windows-libraries
build=build/windows

cmake -S . -B $build -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
  --toolchain "$PWD/packaging/windows/toolchain.cmake"
cmake --build $build --target cudap
rm -rf "$tree"
cmake --install $build --prefix "$tree" --strip >/dev/null
rm -r "$tree/share/man"

# Copies the libraries that a file needs, and theirs. Windows has the Universal C Runtime itself.
add_libraries_of() {
  local name
  for name in $("$tools/mingw/bin/x86_64-w64-mingw32-objdump" -p "$1" | sed -n 's/^\tDLL Name: //p'); do
    name=${name,,}
    case $name in api-ms-win-* | advapi32.dll | crypt32.dll | kernel32.dll | mswsock.dll | secur32.dll | \
      bcrypt.dll | user32.dll | ws2_32.dll) continue ;; esac
    [[ ! -e $tree/bin/$name ]] || continue
    cp "$libraries/Library/bin/$name" "$tree/bin"
    add_libraries_of "$tree/bin/$name"
  done
}
add_libraries_of "$tree/bin/cudap.exe"

add_licenses "$tree" "$tools/libgit2-windows" "$tools/portable" \
  "$libraries"/{libssh2,openssl,libzlib,zstd,libexpat,pcre2,vc14_runtime} \
  "$tools"/mingw/mingw-w64-ucrt-x86_64-{crt,winpthreads}-git
chmod -R u=rwX,go=rX "$tree"
