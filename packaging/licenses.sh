# shellcheck shell=bash
# The scripts that build the packages source this.

# The files as conda-forge made them: an installed libcrypto reads its settings from this checkout.
# usage: pristine ENVIRONMENT PACKAGE
pristine() {
  local folder
  folder=$(jq -r '.extracted_package_dir' "$1/conda-meta/$2"-[0-9]*.json)
  [[ -d $folder ]] || { echo "conda's cache has lost $2. Delete $1 and try again." >&2 && exit 1; }
  echo "$folder"
}

# Adds the licences of what every package holds, and of those packages of conda-forge.
# usage: add_licenses TREE LIBGIT2 HEADERS ENVIRONMENT/PACKAGE...
add_licenses() {
  local place=$1/share/doc/cudap/licenses libgit2=$2 headers=$3 package folder
  shift 3
  mkdir -p "$place"
  for package in "$@" "$headers"/{libboost-headers,cli11,fmt,nlohmann_json,xxhash}; do
    folder=$(pristine "${package%/*}" "${package##*/}")
    cp -r "$folder/info/licenses" "$place/${package##*/}"
  done
  install -D -m 644 -t "$place/libgit2" "$libgit2/COPYING"
  # The agents have the system's C library linked in.
  install -D -m 644 -t "$place/glibc" /usr/share/doc/libc6/copyright
}
