#!/bin/sh
# Names this terminal and keeps it open for the program, until the guard or a hang-up ends it.
token=$1

# Line feeds stay line feeds.
stty -opost -echo
printf '\ncudap:terminal=%s\n' "$(tty)"
export CUDAP_RUN="$token:terminal"
exec sleep 2147483647
