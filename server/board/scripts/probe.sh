#!/bin/sh
# Finds out, in one go, what a launch needs to know. Each answer is a line "cudap:NAME=VALUE", which
# sets it apart from whatever the login shell prints.
# `wanted` says which of "gdb" and "server" run here: one of them, or "both".
wanted=$1 folder=$2 debugger=$3 server=$4 program=$5 local_size=$6 cwd=$7 input=$8 pid=$9
gpu_dump=${10-}

say() { printf '\ncudap:%s=%s\n' "$1" "$2"; }

# usage: resolve PATH BASE
resolve() {
  case $1 in
    '') printf '%s\n' "$2" ;;
    /*) printf '%s\n' "$1" ;;
    \~ | \~/*) printf '%s\n' "$HOME${1#?}" ;;
    *) printf '%s\n' "$2/$1" ;;
  esac
}

runnable() { [ -f "$1" ] && [ -x "$1" ]; }

# Not `command -v`, which also answers for the shell's built-ins.
on_path() (
  IFS=:
  set -f
  for entry in $PATH; do
    case $entry in /*) runnable "$entry/$1" && printf '%s\n' "$entry/$1" && return ;; esac
  done
  return 1
)

# A path as the user gave it, where a bare name may also be on PATH.
locate() {
  case $1 in
    */*) ;;
    *) [ ! -e "$folder/$1" ] && on_path "$1" && return ;;
  esac
  resolve "$1" "$folder"
}

# The toolkit is not on the PATH of a command that sshd starts.
# usage: find_tool gdb|gdbserver
find_tool() {
  on_path "cuda-$1" && return
  newest=$(printf '%s\n' /usr/local/cuda-*/bin/"cuda-$1" | sort -t- -k2,2rn | head -n 1)
  for candidate in "${CUDA_HOME:-/usr/local/cuda}/bin/cuda-$1" "/usr/local/cuda/bin/cuda-$1" "$newest"; do
    runnable "$candidate" && printf '%s\n' "$candidate" && return
  done
  on_path "$1"
}

# Only one from the same toolkit will do, so it must be beside the debugger.
server_beside_debugger() {
  case ${debugger##*/} in cuda-gdb*) name=cuda-gdbserver ;; *) name=gdbserver ;; esac
  for beside in "$debugger" "$(readlink -f "$debugger")"; do
    runnable "${beside%/*}/$name" && printf '%s\n' "${beside%/*}/$name" && return
  done
}

# usage: describe NAME PATH
describe() {
  say "$1" "$2"
  if [ -d "$2" ]; then
    say "$1.is" folder
  elif runnable "$2"; then
    say "$1.is" executable
  elif [ -e "$2" ]; then
    say "$1.is" file
  fi
}

# usage: describe_input NAME PATH
describe_input() {
  [ -n "$2" ] || return
  file=$(resolve "$2" "$folder")
  say "$1" "$file"
  [ -r "$file" ] && [ ! -d "$file" ] && say "$1.is" readable
}

folder=$(resolve "$folder" "$HOME")
if [ "$wanted" != server ]; then
  if [ -n "$debugger" ]; then debugger=$(locate "$debugger"); else debugger=$(find_tool gdb); fi
  describe debugger "$debugger"
fi
if [ "$wanted" = gdb ]; then
  say complete yes
  exit
fi

say folder.error "$(mkdir -p -- "$folder" 2>&1)"
describe folder "$folder"
describe cwd "$(resolve "$cwd" "$folder")"

describe_input input "$input"
describe_input gpu_dump "$gpu_dump"

if [ -n "$pid" ]; then
  # Where the file has been replaced, the link still leads to the one that runs.
  program=$(readlink "/proc/$pid/exe")
  runnable "$program" || program=/proc/$pid/exe
  field() { sed -n "s/^$1:[^0-9]*\([0-9]*\).*/\1/p" "/proc/$pid/status"; }
  say process.owner "$(field Uid)"
  say process.tracer "$(field TracerPid)"
  say user "$(id -u)"
  say ptrace_scope "$(cat /proc/sys/kernel/yama/ptrace_scope)"
elif [ -z "$local_size" ]; then
  program=$(locate "$program")
else
  program=$(resolve "$program" "$folder")
  if runnable "$program" && [ "$(wc -c <"$program")" -eq "$local_size" ]; then
    say program.sha256 "$(sha256sum <"$program" | cut -c1-64)"
  fi
fi
describe program "$program"

if [ -n "$server" ]; then
  server=$(locate "$server")
elif [ "$wanted" = server ]; then
  server=$(find_tool gdbserver)
else
  server=$(server_beside_debugger)
fi
describe server "$server"
runnable "$server" && say server.banner "$("$server" --version 2>&1 </dev/null | head -n 2 | tr '\n' '|')"
say complete yes
