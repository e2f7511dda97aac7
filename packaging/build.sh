#!/usr/bin/env bash
# Builds the tree that a CPU's three packages hold. `./dev package` runs it.
# usage: build.sh x86_64|aarch64 TOOLCHAIN LIBRARIES HEADERS LIBGIT2 TREE
#
# The first three folders are conda environments. TOOLCHAIN's compiler links against glibc 2.17, and links the
# C++ library in. LIBRARIES has that CPU's libssh2, what that needs, zstd and Expat, which go into lib/cudap.
# HEADERS has the libraries that are only headers, and so fit any CPU. LIBGIT2 has that library, to link in.
set -euo pipefail
source packaging/licenses.sh
cpu=$1 toolchain=$2 libraries=$3 headers=$4 libgit2=$5 tree=$6
tool=$toolchain/bin/$cpu-conda-linux-gnu
build=build/portable-$cpu

PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig cmake -S . -B "$build" -G Ninja --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Release -DCUDAP_PORTABLE=ON -DCMAKE_PREFIX_PATH="$libraries;$headers" \
  -DCUDAP_LIBGIT2="$libgit2" -DEXPAT_LIBRARY="$libraries/lib/libexpat.so.1" \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$cpu" -DCMAKE_CXX_COMPILER="$tool-g++"
cmake --build "$build" --target cudap
rm -rf "$tree"
cmake --install "$build" --prefix "$tree" --strip >/dev/null
# conda's compiler adds its own folder, where the user's machine must not look for libraries.
patchelf --force-rpath --set-rpath "\$ORIGIN/../lib/cudap" "$tree/bin/cudap"

libssh2=$(pristine "$libraries" libssh2)
openssl=$(pristine "$libraries" openssl)
zlib=$(pristine "$libraries" libzlib)
zstd=$(pristine "$libraries" zstd)
expat=$(pristine "$libraries" libexpat)
install -D -m 644 -t "$tree/lib/cudap" \
  "$libssh2/lib/libssh2.so.1" "$openssl/lib/libcrypto.so.3" "$zlib/lib/libz.so.1" "$zstd/lib/libzstd.so.1" \
  "$expat/lib/libexpat.so.1"
"$tool-strip" --strip-debug "$tree"/lib/cudap/*

add_licenses "$tree" "$libgit2" "$headers" "$libraries"/{libssh2,openssl,libzlib,zstd,libexpat}
chmod -R u=rwX,go=rX "$tree"

promised=2.27
newest=$("$tool-objdump" -T "$tree/bin/cudap" "$tree"/lib/cudap/* | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
if dpkg --compare-versions "$newest" gt $promised; then
  echo "The packages would need glibc $newest, but must run on $promised." >&2
  exit 1
fi
echo "The newest glibc symbol is from $newest."
