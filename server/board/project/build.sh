#!/bin/sh
# Runs the user's build. Standard input sets its environment, which may hold secrets.
# usage: build.sh FOLDER LINE [NAME_PATTERN...]
#
# The script keeps its own values in positional parameters and subshells, so that they cannot clash with the
# user's variables.

# Whether the last build that succeeded had another line, or a file with such a name has changed since.
# usage: needs_full_build LINE NAME_PATTERN...
needs_full_build() (
  [ "$(cat .cudap/built 2>/dev/null)" = "$1" ] || exit 0
  shift
  for pattern; do
    [ -z "$(find . -name "$pattern" -newer .cudap/built 2>/dev/null | head -n 1)" ] || exit 0
  done
  exit 1
)

# If this fails, the next build is a full one. With no board, .cudap is among the user's sources.
record_build() {
  [ -d .cudap ] || { mkdir .cudap && echo '*' >.cudap/.gitignore; }
  printf %s "$1" >.cudap/built
}

# A machine with no GPU can still build the program, and debug its host code.
export_gpu_flags() {
  if [ -z "${CUDAP_SM-}" ]; then
    CUDAP_SM=$(nvcc -dryrun -c -x cu /dev/null 2>&1 | sed -n 's/.*__CUDA_ARCH__=\([0-9]*\)0 .*/\1/p' | head -n 1)
    [ -z "$CUDAP_SM" ] || echo "cudap cannot tell the GPU's SM, and takes nvcc's default, sm_$CUDAP_SM." \
      "To choose another, add \`export CUDAP_SM=87\` or the like to \"setup\"."
  fi
  export CUDAP_SM CUDAP_NVCC_FLAGS="-g -G${CUDAP_SM:+ -gencode=arch=compute_$CUDAP_SM,code=sm_$CUDAP_SM}"
}

make_project_folder "$(resolve "$1" "$HOME")" && cd -P "$(resolve "$1" "$HOME")" || exit
say folder "$PWD"
shift
set -- "$(on_path bash || echo /bin/sh)" "$@"
eval "$(cat)"
set -- "$(in_toolkit nvcc)" "$@"
[ -z "$1" ] || PATH=$PATH:${1%/*}
shift
case $2 in *CUDAP_SM* | *CUDAP_NVCC_FLAGS*) export_gpu_flags ;; esac

if [ $# -gt 2 ] && (shift && needs_full_build "$@"); then
  rm -f .cudap/built
  export MAKEFLAGS="${MAKEFLAGS-} -B"
fi
# Under sshd, bash reads .bashrc again, whose last words must not run into the first error.
[ $# -gt 2 ] || exec "$1" -c "echo; $2"
"$1" -c "echo; $2" || exit
record_build "$2" 2>/dev/null || :
