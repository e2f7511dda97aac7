#!/bin/sh
# As `unshare -Urm`, but with a second account, 1000, which owns this one's files. It needs root, who
# alone may map two ids, and changes nothing outside.
# usage: two_accounts.sh COMMAND...
set -eu
(
  while [ "$(readlink /proc/$$/ns/user)" = "$(readlink /proc/self/ns/user)" ]; do sleep 0.01; done
  # sudo reads its files as id 1.
  for map in uid_map gid_map; do printf '0 200000 2\n1000 0 1\n' >"/proc/$$/$map"; done
) &
# shellcheck disable=SC2016  # The inner shell expands it.
exec unshare -Um --keep-caps sh -c '
  until grep -q . /proc/self/gid_map; do sleep 0.01; done
  exec setpriv --reuid 0 --regid 0 --clear-groups "$@"' sh "$@"
