#!/bin/sh
# Runs on cudap's machine. Reads names that end in NUL, all first, and writes a tar archive of them.
cd "$1" && names=$(mktemp) || exit
exec 3>"$names"
exec 4<"$names"
rm "$names"
cat >&3
# macOS's tar would add a file for each one's attributes.
COPYFILE_DISABLE=1 exec tar -cf - --no-recursion --null -T - <&4 2>/dev/null
