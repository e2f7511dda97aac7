# shellcheck shell=bash
# Installs what the commands of ./dev need. ./dev sources this from the project's root.
set -euo pipefail

# This holds the tools that are not installed on the system. Deleting the folder is safe.
tools=$PWD/.tools
conda=$(command -v micromamba mamba conda | head -n 1 || true)

say() { printf '\033[1m%s\033[0m\n' "$*"; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

update_package_lists() {
  [[ -n ${lists_updated-} ]] || as_root apt-get update -qq
  lists_updated=yes
}

install_packages() {
  local package missing=()
  for package; do installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# usage: install_conda NAME SPEC...
install_conda() {
  local prefix=$tools/$1
  shift
  [[ $(cat "$prefix/.specs" 2>/dev/null) == "$*" ]] && return
  say "Installing $* from conda-forge"
  rm -rf "$prefix"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/.specs"
}

require_conda() {
  [[ -z $conda ]] || return 0
  echo "This needs $1 from conda-forge. Put micromamba on PATH and try again." >&2
  exit 1
}

# Boost.Process v2 and ranged parallel groups need Boost 1.81, which only the newest releases have by default.
install_boost() {
  local version
  for version in 1.81 1.83; do installed "libboost-filesystem$version-dev" && return; done
  [[ -e $tools/boost/.specs ]] && return
  update_package_lists
  for version in 1.83 1.81; do
    if [[ -n $(apt-cache search --names-only "^libboost-filesystem$version-dev$") ]]; then
      install_packages "libboost-filesystem$version-dev"
      return
    fi
  done
  require_conda "Boost 1.81 or later"
  install_conda boost libboost-devel=1.84
}

# Unpacks the sources of the system's packages with their patches, each into a folder with its name.
# usage: unpack_sources FOLDER PACKAGE...
unpack_sources() (
  install_packages dpkg-dev
  cd "$1"
  shift
  mkdir -p lists/partial parts
  # shellcheck disable=SC2016  # apt expands these.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' \
    "Origin: $(sed -n 's/^Vendor: //p' /etc/dpkg/origins/default)" | grep -E ' (main|universe)$' | sort -u >sources.list
  apt=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/parts"
    -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD" -o Debug::NoLocking=true
    -o "APT::Sandbox::User=$(id -un)" -o APT::Update::Post-Invoke::=)
  apt-get "${apt[@]}" update
  apt-get "${apt[@]}" source --download-only "$@" >/dev/null
  # apt has checked the files already.
  for package; do dpkg-source -q --no-check -x "$package"_*.dsc "$package" >/dev/null; done
)

# The agent is linked statically, and no package has zstd for another CPU that installs beside this one's.
# So it is built from the system's own source package.
install_zstd_for() {
  local prefix=$tools/zstd-$1 work
  [[ -e $prefix/libzstd.a ]] && return
  say "Building zstd for $1"
  update_package_lists
  work=$(mktemp -d)
  mkdir -p "$prefix"
  unpack_sources "$work" libzstd
  (
    cd "$work/libzstd"
    "$1-linux-gnu-gcc" -O2 -DZSTD_DISABLE_ASM -ffunction-sections -c lib/{common,decompress}/*.c
    "$1-linux-gnu-ar" rcs "$prefix/libzstd.a" ./*.o
  )
  rm -r "$work"
}

# cudap uses libgit2 only to read .gitignore and the index. The packaged builds would bring a TLS library,
# and load its certificates at each launch. So this builds a static one without it from the source package.
# usage: install_libgit2 NAME C_COMPILER CMAKE_OPTION...
install_libgit2() {
  local prefix=$tools/$1 compiler=$2 work
  shift 2
  [[ -e $prefix/COPYING ]] && return
  say "Building libgit2 with ${compiler##*/}"
  update_package_lists
  work=$(mktemp -d)
  unpack_sources "$work" libgit2 http-parser
  # libgit2 drops a line such as `!logo.png` unless it undoes a pattern of the same file. git does not.
  sed -i 's/error = does_negate_rule(&valid_rule, .*/;/' "$work/libgit2/src/libgit2/ignore.c"
  "$compiler" -O2 -fPIC -ffunction-sections -c "$work/http-parser/http_parser.c" -o "$work/http_parser.o"
  cmake -S "$work/libgit2" -B "$work/build" -G Ninja --log-level=ERROR -Wno-dev -DCMAKE_C_COMPILER="$compiler" \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='-O1 -DNDEBUG -w -fPIC -ffunction-sections -fdata-sections' \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_{SHARED_LIBS,TESTS,CLI}=OFF \
    -DUSE_{HTTPS,SSH,NTLMCLIENT,GSSAPI,WINHTTP}=OFF -DREGEX_BACKEND=regcomp -DUSE_HTTP_PARSER=system \
    -DHTTP_PARSER_INCLUDE_DIR="$work/http-parser" -DHTTP_PARSER_LIBRARY="$work/http_parser.o" "$@" >/dev/null
  cmake --build "$work/build" --target install >/dev/null
  "$("$compiler" -print-prog-name=ar)" rs "$prefix/lib/libgit2.a" "$work/http_parser.o"
  cat "$work/libgit2/COPYING" "$work/http-parser/LICENSE-MIT" >"$prefix/COPYING"
  rm -r "$work"
}

install_agent_needs() {
  local other=aarch64
  [[ $(uname -m) != aarch64 ]] || other=x86_64
  install_packages g++ libzstd-dev libxxhash-dev xz-utils "g++-${other//_/-}-linux-gnu"
  install_zstd_for $other
}

install_build_needs() {
  if ! command -v apt-get >/dev/null; then
    echo "./dev installs with apt. Elsewhere, build with CMake as docs/getting-started.md shows." >&2
    exit 1
  fi
  install_packages g++ cmake ninja-build pkg-config openssh-client \
    libcli11-dev libfmt-dev nlohmann-json3-dev libssh2-1-dev libssl-dev libexpat1-dev zlib1g-dev
  install_agent_needs
  install_boost
  install_libgit2 libgit2 gcc
  if [[ -n $conda ]]; then
    # With zlib's headers there too, cudap is linked with the same zlib as libssh2.
    install_conda libssh2 'libssh2>=1.11' zlib
    return
  fi
  pkg-config --atleast-version=1.11 libssh2 ||
    say "Left out: RSA keys. They need libssh2 1.11, which comes with micromamba on PATH."
}

# Unpacks a Debian package without installing it, so that no service starts and nothing is replaced.
# usage: unpack NAME PACKAGE
unpack() {
  [[ -d $tools/$1/usr ]] && return
  update_package_lists
  mkdir -p "$tools/$1"
  (cd "$tools/$1" && apt-get download -qq "$2" && dpkg -x ./*.deb . && rm ./*.deb)
}

# Unpacks a package together with those of its dependencies that this machine lacks.
unpack_with_dependencies() {
  [[ -d $tools/$1/usr ]] && return
  update_package_lists
  local archives package
  archives=$(mktemp -d)
  mkdir -p "$archives/partial" "$tools/$1"
  apt-get install -qq --download-only --reinstall --no-install-recommends -o Debug::NoLocking=true \
    -o "Dir::Cache::archives=$archives" -o "APT::Sandbox::User=$(id -un)" "$2"
  for package in "$archives"/*.deb; do dpkg -x "$package" "$tools/$1"; done
  rm -r "$archives"
}

install_test_needs() {
  install_build_needs
  install_packages git gdb gdbserver python3 python3-pyelftools doctest-dev libvalijson-dev libpam0g-dev libwrap0 \
    dwz libeigen3-dev libopencv-core-dev python3-numpy
  unpack debian-sshd openssh-server
  unpack gdb-without-python gdb-minimal
  [[ -z $conda ]] || install_conda sshd openssh
  [[ -z $conda ]] || install_conda python-3.8 python=3.8
  if [[ -n $conda && $(uname -m) == x86_64 ]]; then
    install_conda cuda cuda-gdb=12.9.79 cuda-nvcc-tools=12.9 cuda-nvcc-dev_linux-64=12.9 \
      cuda-nvvm-impl=12.9 cuda-cudart-dev=12.9 sysroot_linux-64=2.28 \
      cuda-cuobjdump=12.9 cuda-nvdisasm=12.9
  else
    say "Left out: cuda-gdb, nvcc and the lost step. They need x86-64, and micromamba on PATH."
  fi
}

# Only the tests in tests/long_tests.txt need these.
install_long_test_needs() {
  install_packages libpython3-dev crun xvfb xauth x11-utils clangd zsh fish
  [[ -n $conda ]] || return 0
  install_conda colcon colcon-core colcon-cmake colcon-ros colcon-bash colcon-recursive-crawl \
    colcon-package-selection colcon-output colcon-library-path
  # These other releases are for the tests of how they differ.
  local version
  for version in 3.6 3.10 3.12 3.13; do install_conda "python-$version" "python=$version"; done
  install_conda libssh2-1.10 libssh2=1.10
  [[ $(uname -m) == x86_64 ]] || return 0
  install_conda cuda-12.1 cuda-gdb=12.1.105 cuda-nvcc-tools=12.1 cuda-nvcc-dev_linux-64=12.1 \
    cuda-cudart-dev=12.1
  install_cuda_gdb_13
  install_conda gcc-7 gxx_impl_linux-64=7
  install_conda cuda-checkers cuda-sanitizer-api=12.9 cuda-nvprof=12.9
}

install_recipe_needs() {
  require_conda colcon
  install_long_test_needs
  install_packages python3-torch libtorch-dev pybind11-dev python3-setuptools python3-venv \
    libgstreamer1.0-dev gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good
  unpack_with_dependencies podman podman
}

install_cuda_gdb_13() { install_conda cuda-13.2 cuda-gdb=13.2.20 cuda-cuobjdump=13.2 cuda-nvdisasm=13.2; }

# The extension's tools need Node 20, which few systems have.
install_node() {
  if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null; then
    require_conda "Node 20"
    install_conda node nodejs=22
    PATH=$tools/node/bin:$PATH
  fi
}

install_peers() {
  require_conda "GDB 18.1 and cuda-gdb"
  install_packages rsync
  install_conda peer-gdb gdb=18.1
  install_node
  [[ -d $tools/cdt/node_modules ]] ||
    npm install --silent --ignore-scripts --prefix "$tools/cdt" cdt-gdb-adapter@1.7.0
}

install_extension_needs() {
  install_node
  [[ vscode-extension/node_modules/.package-lock.json -nt vscode-extension/package-lock.json ]] ||
    npm --prefix vscode-extension ci --silent
}

install_old_compiler() {
  require_conda "a compiler for an old glibc"
  install_conda portable gxx_impl_linux-64=13 sysroot_linux-64=2.17 libssh2=1.11 openssl=3 zlib \
    libboost-devel=1.84 fmt=12 cli11=2 nlohmann_json=3 zstd=1.5 xxhash=0.8 expat=2
}

install_windows_compiler() {
  require_conda "mingw-w64"
  install_conda mingw gxx_impl_win-64=15
  install_conda windows-libraries --platform win-64 libssh2=1.11 openssl=3 zlib zstd=1.5 expat=2 pcre2=10
  local libraries=$tools/windows-libraries/Library
  # Windows has no regcomp.
  install_libgit2 libgit2-windows "$tools/mingw/bin/x86_64-w64-mingw32-gcc" -DCMAKE_SYSTEM_NAME=Windows \
    -DCMAKE_RC_COMPILER="$tools/mingw/bin/x86_64-w64-mingw32-windres" -DREGEX_BACKEND=pcre2 \
    -DPCRE2_INCLUDE_DIR="$libraries/include" -DPCRE2_LIBRARY="$libraries/lib/pcre2-8.lib" \
    -DZLIB_INCLUDE_DIR="$libraries/include" -DZLIB_LIBRARY="$libraries/lib/zlib.lib"
}

# Debian's Wine expects to be installed. Unpacked, it needs these two files in other places.
install_wine() {
  unpack_with_dependencies wine wine64
  unpack wine-zlib libz-mingw-w64
  local zlib=$tools/wine/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
  cp "$tools/wine-zlib/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
  # Wine puts a DLL into a new prefix only if it has this mark after its DOS header.
  printf 'Wine builtin DLL\0' | dd of="$zlib" bs=1 seek=64 conv=notrunc status=none
  cmp -s "$tools"/wine/usr/lib/wine/wineserver{64,} || cp "$tools"/wine/usr/lib/wine/wineserver{64,}
}

install_arm64_board_needs() {
  install_packages cpio
  install_conda sysroot-arm64 sysroot_linux-aarch64=2.28
  unpack_with_dependencies qemu qemu-system-arm
  unpack gdb-multiarch gdb-multiarch
}

# Takes cuda-gdb from Debian, since conda-forge has no release before 12.
# usage: unpack_cuda_gdb NAME DEBIAN_SUITE
unpack_cuda_gdb() {
  local prefix=$tools/$1 package
  [[ -d $prefix/bin ]] && return
  say "Unpacking cuda-gdb from Debian $2"
  install_packages patchelf
  update_package_lists
  rm -rf "$prefix"
  tests/platforms/private_apt.sh "$prefix/apt" "$2" amd64 /var/lib/dpkg/status nvidia-cuda-gdb
  for package in "$prefix"/apt/archives/*.deb; do dpkg -x "$package" "$prefix"; done
  rm -r "$prefix/apt"
  # This sets the RPATH, since the debugged program would inherit LD_LIBRARY_PATH.
  patchelf --force-rpath --set-rpath "$prefix/usr/lib/x86_64-linux-gnu:$prefix/lib/x86_64-linux-gnu" \
    "$prefix"/usr/bin/cuda-gdb{,server}
  # Debian has these two tools only as a part of its whole toolkit.
  ln -s "$tools"/cuda/bin/{cuobjdump,nvdisasm} "$prefix/usr/bin"
  ln -s usr/bin "$prefix/bin"
}

install_sample_debuggers() {
  install_old_compiler
  unpack_cuda_gdb cuda-11.2 bullseye
  unpack_cuda_gdb cuda-11.8 bookworm
  install_conda cuda-12.2 cuda-gdb=12.2.140 cuda-cuobjdump=12.2 cuda-nvdisasm=12.2
}

install_debuggers() {
  install_sample_debuggers
  install_cuda_gdb_13
  install_conda gdb-8.3 gdb=8.3.1
  install_conda gdb-18.1 gdb=18.1
}

# Debian has dape only from trixie on, and dape needs a newer Emacs than bookworm's.
install_dape() {
  install_conda emacs-30 emacs=30
  local prefix=$tools/dape
  [[ -d $prefix/usr ]] && return
  say "Unpacking dape from Debian trixie"
  update_package_lists
  mkdir -p "$prefix/apt"
  # This tells apt that Emacs is there already, so that it downloads nothing but dape.
  printf '%s\n' 'Package: emacs' 'Status: install ok installed' 'Version: 1:30.2' 'Architecture: all' \
    'Provides: dh-elpa-helper, emacsen-common' >"$prefix/apt/status"
  tests/platforms/private_apt.sh "$prefix/apt" trixie amd64 "$prefix/apt/status" elpa-dape
  dpkg -x "$prefix"/apt/archives/elpa-dape_*.deb "$prefix"
  rm -r "$prefix/apt"
  ln -s usr/share/emacs/site-lisp/elpa-src/"$(ls "$prefix/usr/share/emacs/site-lisp/elpa-src")" "$prefix/lisp"
}

install_editors() {
  install_packages chromium fonts-dejavu-core emacs-nox elpa-dap-mode
  install_conda code-server code-server=4.114.0
  install_conda editors nvim=0.12
  install_dape
}
