#!/usr/bin/env bash
# Photographs an editor that is stopped in the example's kernel, for the manual. It types what the manual says.
# usage: cudap-with-board --gpu -- xvfb-run pictures.sh neovim|emacs PICTURE
set -euo pipefail
editor=$1 picture=$(realpath -m "$2") checkout=$(realpath "$(dirname "$0")/../..")
PATH=$(dirname "$CUDAP"):$checkout/.tools/editors/bin:$PATH
export LC_ALL=C.UTF-8
cd "$CUDAP_TEST_WORKSPACE"

tmux() { command tmux -f /dev/null -S "$HOME/tmux" "$@"; }
trap 'tmux kill-server' EXIT

start() { tmux set -g default-terminal tmux-256color \; set -g status off \; new -d -x 132 -y 28 "$@"; }
enter() { tmux send-keys -l -- "$1" && tmux send-keys Enter; }

await() {
  local deadline=$((SECONDS + 60))
  until tmux capture-pane -p | grep -qE -- "$1"; do
    if ((SECONDS > deadline)); then
      tmux capture-pane -p
      echo "The screen never showed $1." >&2
      exit 1
    fi
    sleep 0.2
  done
}

run_command() {
  tmux send-keys M-x
  await '^M-x'
  enter "$1"
}

neovim() {
  start nvim --clean -n --cmd "set rtp^=$NVIM_DAP_DIR,$checkout/editors/neovim number nowrap notermguicolors" \
    -c 'colorscheme habamax | lua require("cudap").setup()' +12 saxpy.cu
  await 'In the kernel'
  enter ':DapToggleBreakpoint'
  enter ':DapContinue'
  await '→ +12'
  enter ':DapStepOver'
  await '→ +13'
  enter ':CudapFocus thread 5'
  sleep 2
  enter ':lua w = require("dap.ui.widgets")'
  enter ':lua w.sidebar(w.scopes, { width = 56 }).open()'
  enter ':lua w.sidebar(w.threads, { height = 6 }, "belowright split").open()'
  await 'Warp'
  await '32 threads'
  enter ':echo ""'
}

emacs() {
  cat >"$HOME/.emacs" <<LISP
(add-to-list 'load-path "$checkout/editors/emacs")
(add-to-list 'auto-mode-alist '("\\\\.cu\\\\'" . c++-mode))
(setq inhibit-startup-screen t dap-auto-show-output nil)
(menu-bar-mode -1)
(load-theme 'wombat)
(setq-default truncate-lines t)
(require 'dap-cudap)
(setq dap-auto-configure-features '(locals sessions))
(setq dap-ui-buffer-configurations
      '(("*dap-ui-locals*" (side . right) (window-width . 0.42))
        ("*dap-ui-sessions*" (side . bottom) (window-height . 7))))
(dap-auto-configure-mode)
(add-hook 'c++-mode-hook #'display-line-numbers-mode)
(lsp-workspace-folders-add "$PWD")
LISP
  start emacs -nw +12 saxpy.cu
  await 'In the kernel'
  sleep 2 # Emacs drops keys while it asks the terminal about itself.
  run_command dap-breakpoint-toggle
  run_command dap-debug
  await 'configuration'
  enter 'saxpy'$'\t'
  await 'Built-ins'
  run_command dap-next
  await 'scaled: 0'
  run_command dap-cudap-focus
  enter 'thread 5'
  await 'scaled: 12.5'
  run_command dap-ui-sessions
  await 'saxpy on the board'
  tmux send-keys Tab
  await '32 threads'
}

"$editor"
xterm -fa 'DejaVu Sans Mono' -fs 10 -bg '#1c1c1c' -fg '#e4e4e4' -geometry 132x28+0+0 \
  -tn xterm-256color -e tmux -2 -S "$HOME/tmux" attach &
sleep 3
import -window root -trim +repage -strip +dither -colors 128 "PNG8:$picture"
tmux detach-client -s 0
wait
