#!/usr/bin/env bash
# Builds the tree that all three packages hold. `./dev package` runs it.
# usage: build.sh TOOLCHAIN TREE
#
# TOOLCHAIN is a conda environment whose compiler links against glibc 2.17. The C++ library is linked
# in, and libssh2 and what it needs go into lib/cudap.
set -euo pipefail
toolchain=$1 tree=$2

# The files as conda-forge made them: an installed libcrypto reads its settings from this checkout.
pristine() {
  local folder
  folder=$(jq -r '.extracted_package_dir' "$toolchain/conda-meta/$1"-[0-9]*.json)
  [[ -d $folder ]] || { echo "conda's cache has lost $1. Delete $toolchain and try again." >&2 && exit 1; }
  echo "$folder"
}

PKG_CONFIG_LIBDIR=$toolchain/lib/pkgconfig cmake -S . -B build/portable -G Ninja --log-level=WARNING \
  -DCMAKE_BUILD_TYPE=Release -DCUDAP_PORTABLE=ON -DCMAKE_PREFIX_PATH="$toolchain" \
  -DCMAKE_CXX_COMPILER="$toolchain/bin/$(uname -m)-conda-linux-gnu-g++"
cmake --build build/portable --target cudap
rm -rf "$tree"
cmake --install build/portable --prefix "$tree" --strip >/dev/null

libssh2=$(pristine libssh2) openssl=$(pristine openssl) zlib=$(pristine libzlib)
install -D -m 644 -t "$tree/lib/cudap" \
  "$libssh2/lib/libssh2.so.1" "$openssl/lib/libcrypto.so.3" "$zlib/lib/libz.so.1"
strip --strip-debug "$tree"/lib/cudap/*

for package in libssh2 openssl libzlib libboost-headers cli11 fmt nlohmann_json; do
  folder=$(pristine "$package")
  mkdir -p "$tree/share/doc/cudap/licenses"
  cp -r "$folder/info/licenses" "$tree/share/doc/cudap/licenses/$package"
done
chmod -R u=rwX,go=rX "$tree"

promised=2.27
newest=$(objdump -T "$tree/bin/cudap" "$tree"/lib/cudap/* | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
if dpkg --compare-versions "$newest" gt $promised; then
  echo "The packages would need glibc $newest, but must run on $promised." >&2
  exit 1
fi
echo "The newest glibc symbol is from $newest."
