#!/bin/sh
# Lists the processes: "cudap:PID=MINE NAME", and "cudap:PID.line=COMMAND LINE" with tabs between its
# words. Kernel threads and zombies have no line.
exec 2>/dev/null
echo
me=$(id -u)
grep -H '^Uid:' /proc/[0-9]*/status | while read -r file owner _; do
  folder=${file%/*}
  read -r name <"$folder/comm" || continue
  [ "$folder" = /proc/$$ ] || printf 'cudap:%s=%s %s\n' "${folder#/proc/}" $((owner == me)) "$name"
done
grep -aH -m 1 '' /proc/[0-9]*/cmdline | tr '\0' '\t' | cut -c 1-300 |
  LC_ALL=C sed -n 's|^/proc/\([0-9]*\)/cmdline:|cudap:\1.line=|p'
