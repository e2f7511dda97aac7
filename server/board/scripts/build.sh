#!/bin/sh
# Runs the user's build. Standard input sets its environment, which may hold secrets.
token=$1 folder=$2 line=$3

eval "$(cat)"
mkdir -p -- "$(resolve "$folder" "$HOME")" && cd -P "$(resolve "$folder" "$HOME")" || exit
nvcc=$(in_toolkit nvcc) && PATH=${nvcc%/*}:$PATH
say "$token.folder" "$PWD"
{
  CUDAP_RUN=$token:build "$(on_path bash || echo /bin/sh)" -c "$line" 2>&1
  # The output's end is no sign, since a compiler's cache may leave a server that holds it open.
  say "$token.status" $?
} | {
  # make says that it removes a half-written file before it does, so its output must never close or block.
  CUDAP_RUN=$token:relay cat
  exec cat >/dev/null
} 2>/dev/null
