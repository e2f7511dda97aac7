#!/bin/sh
# Runs the user's build. Standard input sets its environment, which may hold secrets.
# usage: build.sh FOLDER LINE
#
# The script keeps its own values in positional parameters, so that they cannot clash with the user's
# variables.
set -- "$(resolve "$1" "$HOME")" "$2" "$(on_path bash || echo /bin/sh)" "$(cat)"

make_project_folder "$1" && cd -P "$1" || exit
say folder "$PWD"
eval "$4"
set -- "$2" "$3" "$(in_toolkit nvcc)"
[ -z "$3" ] || PATH=${3%/*}:$PATH
# Under sshd, bash reads .bashrc again, whose last words must not run into the first error.
exec "$2" -c "echo; $1"
