-- Debugs the example in a real Neovim with the real nvim-dap, on the test board:
--   cudap-with-board [FLAGS] -- nvim --clean --headless -l tests/editors/neovim.lua
-- The tests build on one another.

if (vim.env.NVIM_DAP_DIR or "") == "" then
  io.stdout:write("SKIPPED: Neovim, because NVIM_DAP_DIR names no checkout of nvim-dap\n")
  os.exit(77)
end

local BREAKPOINT_LINE = 29
local KERNEL_LINE = 12

local function absolute(path)
  return vim.fs.normalize(vim.fn.fnamemodify(path, ":p"))
end

local checkout = vim.fn.fnamemodify(absolute(arg[0]), ":h:h:h")
local plugin = checkout .. "/editors/neovim"
local cudap = absolute(assert(vim.env.CUDAP, "CUDAP must name the binary"))
local workspace = vim.env.CUDAP_TEST_WORKSPACE
local secret = vim.env.CUDAP_TEST_SECRET

local editor = dofile(checkout .. "/tests/editors/neovim_driver.lua")
local lua, has, expect, test = editor.lua, editor.has, editor.expect, editor.test

lua("for _, folder in ipairs({ ... }) do vim.opt.runtimepath:prepend(folder) end",
  absolute(vim.env.NVIM_DAP_DIR), plugin)

test(":checkhealth names what is missing, and the fix", function()
  expect(editor.health_in(workspace), "setup() has not run")

  lua([[require("cudap").setup({ path = "/nowhere/cudap" })]])
  local project = vim.fn.tempname()
  vim.fn.mkdir(project .. "/.vscode", "p")
  local report = editor.health_in(project)
  expect(report, "`/nowhere/cudap` is not an executable")
  expect(report, "cudap init")

  vim.fn.writefile({ '{ "configurations": [], }' }, project .. "/.vscode/launch.json")
  expect(editor.health_in(project), "Remove any comma")
end)

test(":checkhealth passes after setup()", function()
  lua([[require("cudap").setup({ path = ... })]], cudap)
  local report = editor.health_in(workspace)
  expect(report, vim.trim(vim.fn.system({ cudap, "--version" })))
  expect(report, 'launch.json has "saxpy on the board"')
  assert(not has(report, "ERROR") and not has(report, "WARNING"), report)
end)

lua([[
  local dap = require("dap")
  dap.set_log_level("TRACE")
  Prompts = {}
  dap.listeners.before["event_cudap/prompt"].test = function(_, prompt)
    table.insert(Prompts, prompt)
  end
  vim.cmd.edit("saxpy.cu")
  vim.fn.cursor(..., 1)
  dap.toggle_breakpoint()
  vim.fn.cursor(1, 1)
]], BREAKPOINT_LINE)

test("a failed launch shows its cause and fix", function()
  lua([[require("dap").run({ type = "cudap", request = "launch", name = "x", program = "gone" })]])
  editor.wait_for_message("Build the program first")
  expect(editor.messages(), workspace .. "/gone")
  editor.wait_for_end()
end)

local must_trust = not editor.host_is_known()

if must_trust then
  test("Esc declines an unknown host key", function()
    editor.start()
    expect(editor.next_prompt("hostKey").message, "SHA256:")
    editor.press("yes<Esc>")
    editor.wait_for_message("Error on launch")
    editor.wait_for_end()
    assert(not editor.host_is_known())
  end)

  test("yes trusts it", function()
    editor.start()
    editor.next_prompt("hostKey")
    editor.enter("yes")
    editor.wait_for("the key to be saved", editor.host_is_known)
  end)
else
  editor.start()
end

if secret then
  local kind = vim.env.CUDAP_TEST_LOGIN

  test("CTRL-C declines the " .. kind, function()
    editor.next_prompt(kind)
    editor.press("<C-c>")
    editor.wait_for_message("Error on launch")
    editor.wait_for_end()
  end)

  test("a wrong " .. kind .. " is asked for again", function()
    editor.start()
    assert(not editor.next_prompt(kind).retry)
    editor.enter("not-" .. secret)
    assert(editor.next_prompt(kind).retry)
    editor.enter(secret)
  end)
end

test("launch.json runs to the breakpoint, and shows a local", function()
  editor.wait_for_line(BREAKPOINT_LINE)
  assert(editor.adapter_count() == 1)
  local scopes = editor.sidebar("scopes", "job")
  assert(scopes:find("job[^\n]*{count = 32, scale = 2%.5}"), scopes)
end)

test("the lost step ends on the next line, and says so", function()
  lua([[require("dap").step_over()]])
  editor.wait_for_line(BREAKPOINT_LINE + 1)
  expect(editor.messages(), "Resumed a stray stop")
  assert(not has(editor.messages(), "didn't respond"), editor.messages())
end)

test("a restart stops where an edit has moved the breakpoint's sign", function()
  lua([[
    vim.api.nvim_buf_set_lines(0, 0, 0, true, { "" })
    vim.cmd.write()
    Stopped = false
    require("dap").listeners.after.event_stopped.test = function() Stopped = true end
    require("dap").restart()
  ]])
  editor.wait_for("the next run's stop", function()
    return lua([[return Stopped and require("dap").session().current_frame ~= nil]]) == true
  end)
  assert(lua([[return require("dap").session().current_frame.line]]) == BREAKPOINT_LINE + 1)
  lua([[vim.api.nvim_buf_set_lines(0, 0, 1, true, {}); vim.cmd.write()]])
end)

test("terminate ends cudap", function()
  lua([[require("dap").terminate()]])
  editor.wait_for_end()
end)

test("attach offers the processes", function()
  local sleeper = vim.system({ "sleep", "86399" })
  lua([[
    local wanted = ... .. " sleep 86399"
    vim.ui.select = function(choices, _, choose)
      choose(vim.tbl_contains(choices, wanted) and wanted or nil)
    end
    require("dap").run({ type = "cudap", request = "attach", name = "a", debuggerPath = "gdb" })
  ]], sleeper.pid)
  local function traced()
    local status = vim.fn.readfile("/proc/" .. sleeper.pid .. "/status")
    return not vim.list_contains(status, "TracerPid:\t0")
  end
  editor.wait_for("the debugger to attach", traced)
  -- The process picker was a prompt too.
  editor.prompts_seen = editor.prompts_seen + 1
  editor.wait_for("the session to start", function()
    return lua([[return require("dap").session().initialized]]) == true
  end)
  lua([[require("dap").terminate()]])
  editor.wait_for_end()
  assert(not traced())
  sleeper:kill("sigterm")
end)

test(":CudapDoctor logs in from a terminal, and its checklist stays", function()
  editor.press(":CudapDoctor<CR>")
  if secret then
    editor.wait_for("the doctor's question", function()
      return has(editor.buffer_text():lower(), vim.env.CUDAP_TEST_LOGIN .. " of ")
    end)
    editor.enter(secret)
  end
  editor.wait_for("the doctor's end", function()
    return has(editor.buffer_text(), "has GPU code for") and lua("return vim.fn.mode()") == "n"
  end)
  expect(editor.buffer_text(), 'Using "saxpy on the board"')
  expect(editor.buffer_text(), "Logged in to")
  lua("vim.cmd.bwipeout()")
end)

-- The login makes no difference to these, so one run has them.
if vim.env.CUDAP_TEST_LOGIN ~= "password" then
  local kernel = checkout .. "/tests/gpu/saxpy.cu"

  local function unlock_key()
    if secret then
      editor.next_prompt("passphrase")
      editor.enter(secret)
    end
  end

  test("a breakpoint stops a live kernel, which steps and changes its focus", function()
    lua([[
      local dap = require("dap")
      dap.clear_breakpoints()
      vim.fn.cursor(..., 1)
      dap.toggle_breakpoint()
      vim.fn.cursor(1, 1)
    ]], KERNEL_LINE)
    editor.start()
    unlock_key()
    editor.wait_for_line(KERNEL_LINE)
    expect(editor.sidebar("threads", "32 threads"), "saxpy: 32 threads at saxpy.cu:12")
    lua([[require("dap").step_over()]])
    editor.wait_for_line(KERNEL_LINE + 1)
    expect(editor.sidebar("scopes", "scaled: 0"), "scaled: 0")
    lua([[Before = require("dap").session().current_frame; vim.cmd("CudapFocus thread 5")]])
    editor.wait_for("the other thread's frame", function()
      return lua([[return require("dap").session().current_frame ~= Before]]) == true
    end)
    editor.wait_for_line(KERNEL_LINE + 1)
    expect(editor.sidebar("scopes", "scaled: 12.5"), "scaled: 12.5")
    lua([[require("dap").clear_breakpoints(); require("dap").terminate()]])
    editor.wait_for_end()
  end)

  test("a build's errors are in the quickfix list until a build succeeds", function()
    local source = workspace .. "/built/main.c"
    local function build(lines)
      vim.fn.mkdir(vim.fs.dirname(source), "p")
      vim.fn.writefile(lines, source)
      lua([[require("dap").run(...)]], {
        type = "cudap",
        request = "launch",
        name = "build",
        board = "board",
        sshConfig = vim.env.CUDAP_TEST_SSH_CONFIG,
        build = { sync = vim.fs.dirname(source), command = "gcc -g -Wall main.c -o app" },
        boardProgram = "app",
        noDebug = true,
      })
      unlock_key()
      editor.wait_for_end()
      return lua("return vim.fn.getqflist()"), lua("return vim.fn.getqflist({ winid = 0 }).winid")
    end

    local items, window = build({ "int main(void) {", "  int error;", "  return missing;", "}" })
    local places = vim.tbl_map(function(item)
      return ("%s %d:%d"):format(item.type, item.lnum, item.col)
    end, items)
    assert(table.concat(places, ", ") == "E 3:10, N 3:10, W 2:7", vim.inspect(items))
    assert(window ~= 0, "The list must open")
    lua("vim.cmd.cfirst()")
    assert(lua([[return vim.fn.expand("%:p") .. ":" .. vim.fn.line(".")]]) == source .. ":3")

    items, window = build({ "int main(void) { return 0; }" })
    assert(#items == 0 and window == 0, vim.inspect(items))
  end)

  test("two children stop in sessions of their own, and Stop in the parent ends all", function()
    local source = workspace .. "/children.cpp"
    local line = vim.fn.match(vim.fn.readfile(source), "@first") + 1
    lua([[
      local source, line, configuration = ...
      vim.cmd.edit(source)
      vim.fn.cursor(line, 1)
      require("dap").set_breakpoint()
      require("dap").run(configuration)
    ]], source, line, vim.json.decode(vim.env.CUDAP_TEST_APPLICATION))
    unlock_key()
    editor.wait_for("a stop in both children", function()
      return lua([[
        Parent = select(2, next(require("dap").sessions()))
        local stops = vim.tbl_map(function(child)
          return child.config.name:match("%a+") .. ":" .. ((child.current_frame or {}).line or 0)
        end, vim.tbl_values(Parent.children))
        table.sort(stops)
        return table.concat(stops, " ")
      ]]) == ("camera:%d planner:%d"):format(line, line)
    end)
    assert(lua("return #Prompts") == editor.prompts_seen, "A child must ask nothing")
    lua([[require("dap").set_session(Parent); require("dap").terminate()]])
    editor.wait_for_end()
    lua([[require("dap").clear_breakpoints()]])
  end)

  test("a GPU dump shows the faulting thread, its scopes and the other threads", function()
    lua([[require("dap").run(...)]], {
      type = "cudap",
      request = "attach",
      name = "dump",
      board = "board",
      sshConfig = vim.env.CUDAP_TEST_SSH_CONFIG,
      gpuCoreFile = vim.env.CUDAP_TEST_GPU_DUMP,
    })
    unlock_key()
    editor.wait_for_line(22, kernel)
    local scopes = editor.sidebar("scopes", "threadIdx")
    expect(scopes, "0xdead0000")
    expect(scopes, "{x = 5, y = 0, z = 0}")
    local threads = editor.sidebar("threads", "48 threads")
    expect(threads, "block (1,0,0) thread (5,0,0), Warp Illegal Address")
    expect(threads, "48 threads at saxpy.cu:11")
  end)

  test(":CudapFocus shows the new thread, resumes nothing, and explains a failure", function()
    lua([[
      local dap = require("dap")
      dap.listeners.before.continue.test = function() Resumed = true end
      vim.cmd("CudapFocus block 0 thread 33")
    ]])
    editor.wait_for_line(11, kernel)
    expect(editor.sidebar("scopes", "threadIdx"), "{x = 33, y = 0, z = 0}")
    expect(editor.sidebar("threads", "(33,0,0)"), "block (0,0,0) thread (33,0,0)")
    lua([[vim.cmd("CudapFocus block 7")]])
    editor.wait_for_message("Invalid coordinates")
    assert(not lua("return Resumed"))
    lua([[require("dap").terminate()]])
    editor.wait_for_end()
  end)
end

if secret then
  test("the secret is in no log, history or message", function()
    local log = lua([[return require("dap.log").create_logger("dap.log"):get_path()]])
    local logged = table.concat(vim.fn.readfile(log), "\n")
    expect(logged, "cudap/answer")
    local kept = logged .. editor.messages() .. lua([[return vim.fn.execute("history all")]])
    -- A log would have it with its quotes escaped.
    assert(not has(kept, secret:match("^[^'\"\\]+")))
  end)
end

editor.quit()
