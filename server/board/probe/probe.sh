#!/bin/sh
# Finds out in one round trip what a launch needs to know. cudap puts common.sh and facts.sh in front of it.
#
# The first argument sets the variables below. If it is empty, standard input does, since the paths of a ROS
# workspace can be longer than an SSH command may be. Two more arguments, if given, are NEEDS and RUNPATH for
# `binary_facts`.
#
# `tools` says which of "gdb" and "server" run on this machine: one of them, or "both". `purpose` is "launch",
# or "doctor", for which the script takes more time and changes nothing.
purpose='' tools='' folder='' debugger='' server='' program='' local_size='' cwd='' input='' pid=''
gpu_dump='' own_library_path='' own_path='' libraries='' library_roots='' seeks_display='' held=''
in_container='' uses_server='' project_cwd='' makes_cwd=''
eval "${1:-$(cat)}"
shift

# Resolves a path that the user gave. A bare name may also be on PATH.
locate() {
  case $1 in
    */*) ;;
    *) [ ! -e "$folder/$1" ] && on_path "$1" && return ;;
  esac
  resolve "$1" "$folder"
}

# usage: find_tool gdb|gdbserver
find_tool() { in_toolkit "cuda-$1" || on_path "$1"; }

# The server must come from the debugger's toolkit, so it must be beside the debugger.
server_beside_debugger() {
  case ${debugger##*/} in cuda-gdb*) name=cuda-gdbserver ;; *) name=gdbserver ;; esac
  for beside in "$debugger" "$(readlink -f "$debugger")"; do
    runnable "${beside%/*}/$name" && printf '%s\n' "${beside%/*}/$name" && return
  done
}

# Even for --version, cuda-gdbserver makes a folder that it never removes, and 11.8 locks the GPUs that it
# sees.
banner_of() {
  CUDA_VISIBLE_DEVICES=99 "$1" --version 2>&1 </dev/null &
  wait $!
  rmdir -- "${TMPDIR:-/tmp}/cuda-dbg/$!" 2>/dev/null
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
  [ -z "$2" ] || runnable "$2" || say_closed_folder "$1" "$2"
}

# Names the folder on the way to the path that the account may not enter, if there is one.
# usage: say_closed_folder NAME PATH
say_closed_folder() {
  closed=$2
  while [ ! -e "$closed" ] && [ "${closed%/*}" != "$closed" ]; do closed=${closed%/*}; done
  [ ! -d "$closed" ] || [ -x "$closed" ] || say "$1.closed" "$closed"
}

# usage: describe_input NAME PATH
describe_input() {
  [ -n "$2" ] || return
  file=$(resolve "$2" "$folder")
  say "$1" "$file"
  say_closed_folder "$1" "$file"
  [ -r "$file" ] && [ ! -d "$file" ] && say "$1.is" readable
}

folder=$(resolve "$folder" "$HOME")
if [ "$tools" != server ]; then
  if [ -n "$debugger" ]; then debugger=$(locate "$debugger"); else debugger=$(find_tool gdb); fi
  describe debugger "$debugger"
  disassembler_facts "$debugger" 2>/dev/null
  [ "$purpose" = doctor ] && runnable "$debugger" && try_debugger "$debugger" 2>/dev/null
fi
if [ "$tools" = gdb ]; then
  say complete yes
  exit
fi

if [ "$purpose" = doctor ] && [ ! -d "$folder" ]; then
  above=$(nearest_existing "$folder")
  say folder.error "$above is not a folder that you can write to"
  [ -d "$above" ] && [ -w "$above" ] && say folder.is folder
else
  say folder.error "$(make_project_folder "$folder" 2>&1)"
fi
describe folder "$folder"
say home "$HOME"
say folder.real "$(cd -P -- "$folder" 2>/dev/null && printf %s "$PWD")"
cwd=$(resolve "$cwd" "$folder")
if [ -n "$project_cwd" ] && ! { [ -d "$cwd" ] && [ -x "$cwd" ]; }; then
  cwd=$(resolve "${project_cwd%/}" "$folder")
  cwd=${cwd%/.}
  if [ -n "$makes_cwd" ] && [ ! -e "$cwd" ]; then
    if [ "$purpose" = doctor ]; then say cwd.is folder; else mkdir -p -- "$cwd" 2>/dev/null; fi
  fi
fi
describe cwd "$cwd"

describe_input input "$input"
describe_input gpu_dump "$gpu_dump"

if [ -n "$pid" ]; then
  # If the file has been replaced, the link in /proc still leads to the one that runs.
  program=$(readlink "/proc/$pid/exe")
  case $held in
    '') ;;
    */*) program=$(readlink -f -- "$(resolve "$held" "/proc/$pid/cwd")") ;;
    *) program=$(on_path "$held") ;;
  esac
  runnable "$program" || program=/proc/$pid/exe
  say process.owner "$(status_field "$pid" Uid)"
  # A program that runs with no debugger is traced only for the stack of a crash.
  tracer=$(status_field "$pid" TracerPid)
  if [ "$(status_field "$tracer" Name)" = cudap-tracer ] && kill -KILL "$tracer"; then tracer=0; fi
  say process.tracer "$tracer"
  driver=$(sed -n 's|^[^/]*\(/.*\)/libcuda\.so[^/]*$|\1|p' "/proc/$pid/maps" 2>/dev/null | head -n 1)
  say process.driver "$driver"
  [ -z "$driver" ] || [ -n "$uses_server" ] || say server.spare "$(server_beside_debugger)"
  say user "$(status_field self Uid)"
  say ptrace_scope "$(cat /proc/sys/kernel/yama/ptrace_scope)"
elif [ -z "$local_size" ]; then
  [ -z "$program" ] || program=$(PATH=$own_path:$PATH && locate "$program")
else
  say upload "$local_size"
  program=$(resolve "$program" "$folder")
  runnable "$program" && [ "$(wc -c <"$program")" = "$local_size" ] && say program.same_size yes
fi
[ -z "$program" ] || describe program "$program"

if [ -z "$uses_server" ]; then
  server=''
elif [ -n "$server" ]; then
  server=$(locate "$server")
elif [ "$tools" = server ]; then
  server=$(find_tool gdbserver)
else
  server=$(server_beside_debugger)
fi
describe server "$server"
runnable "$server" && say server.banner "$(banner_of "$server" | head -n 2 | one_line)" &

# The loader takes relative folders from the program's working folder.
cd "$cwd" 2>/dev/null || :
{
  machine_facts "$folder" "$in_container" &
  search_libraries_in "${own_library_path:-${LD_LIBRARY_PATH-}}"
  driver_facts &
  [ -z "$in_container" ] || container_facts
  [ -z "$seeks_display" ] || find_display
  # A container may have only `sh`, and then gets no check of its libraries.
  about_program=$([ $# = 0 ] || ! on_path grep >/dev/null ||
    binary_facts binary "$(resolve "$program" "$folder")" "$1" "$2")
  # Only short lines reach the pipe in one piece, so the background jobs must end before long ones are
  # printed.
  wait
  [ -z "$libraries" ] || library_facts "$libraries" "$folder:$library_roots"
  [ "$purpose" = launch ] || software_facts
  printf '%s\n' "$about_program"
} 2>/dev/null
say complete yes
