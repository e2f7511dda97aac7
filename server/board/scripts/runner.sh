#!/bin/sh
# Runs the program with no debugger, and tells how it ended. The arguments behind `input` go in front
# of the program. `input` is "terminal", or "pipe" to hand it this script's own, byte for byte.
token=$1 run_folder=$2 launcher=$3 input=$4
shift 4

if [ "$input" = pipe ]; then
  exec 3<&0
  set -- /bin/sh -c 'exec "$@" <&3 3<&-' sh "$@"
fi
export CUDAP_SHELL="$SHELL" CUDAP_PATH="$PATH"

# In a session of its own, no hang-up reaches it ahead of the guard's signal. What the shell says of a
# deadly signal is kept.
# shellcheck disable=SC2086  # The launcher is a command of several words.
{ CUDAP_RUN=$token:program setsid $launcher --through "$@"; } 2>"$run_folder/ending"
status=$?
# Its id may now go to another process.
rm -f "$run_folder/program"
printf '\ncudap:cause=%s\ncudap:status=%s\n' "$(head -n 1 "$run_folder/ending")" "$status"
