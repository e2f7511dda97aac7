std = "luajit"
globals = { "vim" }
max_line_length = 100
include_files = { "editors/neovim/**/*.lua", "tests/editors/*.lua" }
