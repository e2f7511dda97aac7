#!/bin/sh
# The part of the probe that gathers facts for the checks. It changes nothing. cudap puts it in front
# of probe.sh, and each uses functions of the other.

say() { printf '\ncudap:%s=%s\n' "$1" "$2"; }

one_line() { tr '\n\0' '[|*]' | cut -c1-4000; }

nearest_existing() {
  existing=$1
  while [ ! -e "$existing" ] && [ "$existing" != / ] && [ "$existing" != . ]; do
    existing=$(dirname -- "$existing")
  done
  printf '%s\n' "$existing"
}

free_kib() { df -Pk -- "$1" | sed -n 's/.* \([0-9][0-9]*\)  *[0-9]*% .*/\1/p'; }

# usage: machine_facts FOLDER
machine_facts() {
  say cpu "$(uname -m)"
  say glibc "$(getconf GNU_LIBC_VERSION)"
  say folder.free "$(free_kib "$(nearest_existing "$1")")"
  say tmp.free "$(free_kib /tmp)"

  tree=/sys/firmware/devicetree/base
  [ -r "$tree/model" ] || tree=/proc/device-tree
  chip='' l4t=''
  if [ -r "$tree/model" ]; then
    say model "$(tr -d '\0\n' <"$tree/model")"
    chip=$(tr '\0' ' ' <"$tree/compatible")
  fi
  [ -r /etc/nv_tegra_release ] && read -r l4t </etc/nv_tegra_release
  case $l4t:$chip in
    :*nvidia,tegra*) l4t=$(dpkg-query -W nvidia-l4t-core | cut -f2) ;;
    :*) return ;;
  esac
  say chip "$chip"
  say l4t "$l4t"
  gpu_facts
}

gpu_facts() {
  say account "$(id -un)"
  for device in /dev/nvgpu/igpu0/dbg /dev/nvhost-dbg-gpu; do
    [ -e "$device" ] || continue
    say gpu.device "$device"
    [ -r "$device" ] && [ -w "$device" ] && continue
    say gpu.denied "$(stat -Lc '%A %G' "$device")"
    break
  done
  for switch in /sys/kernel/debug/*/timeouts_enabled; do
    [ -r "$switch" ] || continue
    say gpu.watchdog.file "$switch"
    say gpu.watchdog "$(cat "$switch")"
  done
  say gpu.desktop "$(grep -hxE 'X|Xorg|Xwayland|weston|gnome-shell' /proc/[0-9]*/comm | head -n 1)"
  say gpu.back_end "$(copies_of libcudadebugger.so.1 "$searched" | head -n 1)"
}

# Notes where the loader looks. usage: search_libraries_in LD_LIBRARY_PATH
search_libraries_in() {
  library_path=$1
  searched=${1:+$1:}$(/sbin/ldconfig -p | sed -n 's|.* => \(.*\)/.*|\1|p' | sort -u | tr '\n' :)/lib
  for built_in in /lib/*-linux-gnu* /usr/lib/*-linux-gnu* /usr/lib; do searched=$searched:$built_in; done
}

# usage: copies_of NAME FOLDER:FOLDER...
copies_of() (
  case $1 in */*) [ -e "$1" ] && printf '%s\n' "$1"; return ;; esac
  IFS=:
  set -f
  for entry in $2; do
    [ -e "${entry:-.}/$1" ] && printf '%s\n' "${entry:-.}/$1"
  done
)

# Says what ldd would of a file that is not here yet. NEEDS has words such as "libc.so.6" and
# "libc.so.6@GLIBC_2.34". usage: look_for NEEDS RUNPATH ORIGIN
look_for() (
  set -f
  rest=$2 own=''
  while :; do
    case $rest in *\$ORIGIN*) ;; *) break ;; esac
    own=$own${rest%%\$ORIGIN*}$3
    rest=${rest#*\$ORIGIN}
  done
  own=$own$rest
  for need in $1; do
    copies=$(copies_of "${need%@*}" "${own:+$own:}$searched")
    if [ -z "$copies" ]; then
      printf '%s => not found\n' "${need%@*}"
    elif [ "$need" != "${need%@*}" ]; then
      printf '%s\n' "$copies" | while read -r copy; do grep -lF -e "${need##*@}" -- "$copy"; done |
        grep -q . || printf "%s: version \`%s' not found\n" "${need%@*}" "${need##*@}"
    fi
  done
)

# usage: say_range NAME PATH OFFSET COUNT
say_range() {
  say "$1.at.$3" "$(dd if="$2" bs=64k iflag=skip_bytes,count_bytes skip="$3" count="$4" | base64 -w0)"
}

# Sends the parts that cudap's ELF reader is likely to ask for, to spare it the round trips: both
# ends, and what looks like the first headers of GPU code. usage: excerpt NAME PATH
excerpt() {
  size=$(stat -Lc %s -- "$2")
  say "$1.size" "$size"
  say_range "$1" "$2" 0 2048
  [ "$size" -le 2048 ] || say_range "$1" "$2" $((size > 6144 ? size - 6144 : 1)) 6144
  head -c 16777216 -- "$2" |
    LC_ALL=C grep -aboP 'P\xed\x55\xba\x01\x00|[\x01\x02]\x00\x01\x01.[\x00-\x09]\x00\x00' |
    LC_ALL=C sed -n '/:P/,$s/:.*//p' | head -n 36 |
    while read -r offset; do say_range "$1" "$2" "$offset" 64; done
}

# A NEEDS of "-" stands for a file that is here. usage: binary_facts NAME PATH NEEDS RUNPATH
binary_facts() {
  say "$1" "$2"
  if [ "$3" != - ]; then
    say "$1.complaints" "$(look_for "$3" "$4" "${2%/*}" | one_line)"
  elif [ -f "$2" ] && [ -r "$2" ]; then
    excerpt "$1" "$2"
    # Through a link, ldd would take the link's folder for $ORIGIN.
    on_path ldd >/dev/null && say "$1.complaints" "$(LC_ALL=C LD_LIBRARY_PATH=$library_path \
      ldd "$(readlink -f -- "$2")" 2>&1 | grep 'not found' | grep -v 'weak version' | one_line)"
  fi
}

# usage: disassembler_facts DEBUGGER
disassembler_facts() {
  case ${1##*/} in cuda-gdb*) ;; *) return ;; esac
  real=$(readlink -f "$1")
  for tool in cuobjdump nvdisasm; do
    say "debugger.$tool" "$(PATH=${real%/*}:$PATH on_path "$tool")"
  done
}

# macOS has no `timeout`.
briefly() { if on_path timeout >/dev/null; then timeout -s KILL 30 "$@"; else "$@"; fi; }

# Too slow for a launch. usage: try_debugger DEBUGGER
try_debugger() (
  # cuda-gdb leaves a folder in TMPDIR.
  scratch=$(mktemp -d) && export TMPDIR="$scratch"
  trap 'rm -rf -- "$scratch"' EXIT
  trap 'exit 1' HUP PIPE TERM
  export PYTHONDONTWRITEBYTECODE=1
  banner=$(briefly "$1" --version 2>&1 </dev/null | head -n 6 | one_line)
  python=$(briefly "$1" -nx -batch </dev/null \
    -ex 'python import sys; print("python=%d.%d" % sys.version_info[:2])' | sed -n 's/^python=//p')
  say debugger.banner "$banner"
  say debugger.python "$python"
)

software_facts() {
  say system "$(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release)"
  nvcc=$(in_toolkit nvcc)
  say nvcc "$nvcc"
  [ -z "$nvcc" ] || say nvcc.banner "$(briefly "$nvcc" --version 2>&1 </dev/null | one_line)"
}
