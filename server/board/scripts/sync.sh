#!/bin/sh
# Brings one copied folder up to date.
#
# Its record has a line "LOCAL_STAMP<tab>BOARD_STAMP<tab>PATH" for each file that cudap put there. The
# survey is "LOCAL_STAMP<tab>PATH" for each, with "-" for the stamp of one that was changed or removed
# here. If that has cudap's `digest`, nothing is to do. Otherwise the input is the plan's size on a
# line, the plan, and a tar archive. The plan's lines are "ACTION<tab>LOCAL_STAMP<tab>PATH", to (D)elete,
# (K)eep or (C)opy. With `rename`, the archive's one file gets that name.
token=$1 folder=$2 root=$3 record=$4 digest=$5 rename=$6 is_sources=$7

export CUDAP_RUN="$token:upload" LC_ALL=C
folder=$(resolve "$folder" "$HOME")
root=$(resolve "$root" "$folder")
record=$folder/.cudap/$record
mkdir -p -- "$folder/.cudap" "$root" && cd -P "$root" && touch -a "$record" || exit
say root "$PWD"

# Reads paths, and prints "BOARD_STAMP<tab>PATH" for those that exist.
stamps() { xargs -r -d '\n' stat --printf '%s.%i.%.9Y.%a\t%n\n' -- 2>/dev/null; }

survey=$(cut -f3- "$record" | stamps | awk -F '\t' '
  FILENAME == "-" { now[$2] = $1; next }
  { print (($3 in now) && ($1 == "folder" || now[$3] == $2) ? $1 : "-") "\t" $3 }' - "$record")
if [ "$(printf %s "$survey" | sha256sum | cut -c1-64)" = "$digest" ]; then
  say survey current
  exit
fi
say survey "$(printf %s "$survey" | base64 -w0)"

read -r size && plan=$(head -c "$size") || exit
# usage: planned ACTIONS
planned() { printf '%s\n' "$plan" | grep -a "^[$1]" | cut -f3-; }

planned D | xargs -r -d '\n' rm -df -- 2>/dev/null
planned D | sed -n 's|/[^/]*$||p' | sort -ru | xargs -r -d '\n' rmdir -p -- 2>/dev/null

copies=$(planned C | wc -l)
if [ "$copies" -gt 0 ]; then
  into=.
  [ -z "$rename" ] || { into=.cudap-$token && mkdir "$into" && trap 'rm -rf "$into"' EXIT; } || exit
  # With this board's time, whatever the host's clock says. An archive can be cut between two files.
  names=$(tar -xvpm --no-same-owner -C "$into" -f -) || exit
  [ "$(printf '%s\n' "$names" | grep -ac .)" -eq "$copies" ] || exit
  [ -z "$rename" ] || find "$into" -mindepth 1 -maxdepth 1 -exec mv -fT {} "./$rename" \; || exit
fi
# If the board's clock was set back, what make builds now would be older than what it built before. So
# the sources from the future get the present time, and all else from there an earlier one.
if [ -n "$is_sources" ] && [ "$copies" -gt 0 ] && [ -n "$(find . -newermt now -print -quit 2>/dev/null)" ]; then
  planned K | sed 's|^|./|' | tr '\n' '\0' | xargs -0 -r sh -c 'find "$@" -newermt now -exec touch -h {} +' sh
  find . -newermt now -exec touch -h -d '-2 seconds' {} + 2>/dev/null
fi

{ planned KC | stamps; printf '%s\n' "$plan"; } | awk -F '\t' '
  NF == 2 { now[$2] = $1 }
  NF == 3 && $1 != "D" { print $2 "\t" now[$3] "\t" $3 }' >"$record.$token" && mv -f "$record.$token" "$record" &&
  say synced yes
