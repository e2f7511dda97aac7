#!/bin/sh
# Runs gdb between two relays. When cudap is gone, the guard can then still talk to gdb, which sees
# neither the end of its input nor a closed or blocked output.
token=$1 run_folder=$2 debugger=$3

[ -p "$run_folder/input" ] || exit
exec 4<&0
CUDAP_RUN=$token:relay cat <&4 >"$run_folder/input" 2>/dev/null &
exec 4<&- <"$run_folder/input"

# gdb starts the server and the program through SHELL, which must be a plain one. The launcher puts
# the user's back.
export CUDAP_SHELL="$SHELL"
CUDAP_RUN=$token:debugger SHELL=/bin/sh "$debugger" -nx -q --interpreter=mi2 2>&1 | {
  CUDAP_RUN=$token:relay cat
  exec cat >/dev/null
}
