#!/bin/sh
# Tells the environment before and after the user's bash line, which may be empty.
token=$1 folder=$2 line=$3

say before "$(env -0 | base64 -w0)"
[ -n "$line" ] || exit
cd "$(resolve "$folder" "$HOME")" 2>/dev/null || cd || exit

# Files, since a daemon that the line starts would hold a pipe open. They have no names to leave behind.
scratch=$(mktemp -d) || exit
exec 6>"$scratch/output" 8>"$scratch/after"
exec 7<"$scratch/output" 9<"$scratch/after"
rm -r "$scratch"
CUDAP_RUN=$token:build bash -c 'eval "set --; $1" && command -p env -0 >&8' setup "$line" </dev/null >&6 2>&6
say status $?
say output "$(tail -c 4000 <&7 | base64 -w0)"
say after "$(base64 -w0 <&9)"
