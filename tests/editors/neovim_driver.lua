-- Starts a second Neovim as the editor, so that answers are typed into its command line, and
-- drives that one.

local M = {}

local WAIT_MS = 60000

local workspace = assert(vim.env.CUDAP_TEST_WORKSPACE, "Run this under cudap-with-board")
local state = vim.fn.tempname()

local editor = vim.fn.jobstart({ vim.v.progpath, "--clean", "--headless", "--embed", "-n" }, {
  rpc = true,
  cwd = workspace,
  env = { XDG_STATE_HOME = state, XDG_CACHE_HOME = state },
})

function M.lua(code, ...)
  local result = vim.rpcrequest(editor, "nvim_exec_lua", code, { ... })
  return result ~= vim.NIL and result or nil
end

function M.press(keys)
  vim.rpcrequest(editor, "nvim_input", keys)
end

function M.enter(text)
  M.press(text:gsub("<", "<lt>") .. "<CR>")
end

function M.messages()
  return M.lua([[return vim.fn.execute("messages")]])
end

function M.has(text, part)
  return text:find(part, 1, true) ~= nil
end

function M.expect(text, part)
  assert(M.has(text, part), ("Expected %q in:\n%s"):format(part, text))
end

function M.wait_for(what, condition)
  assert(vim.wait(WAIT_MS, condition, 20), "Timed out waiting for " .. what)
end

function M.wait_for_message(part)
  M.wait_for(part, function()
    return M.has(M.messages(), part)
  end)
end

function M.adapter_count()
  return #M.lua("return vim.api.nvim_get_proc_children(vim.fn.getpid())")
end

function M.wait_for_end()
  M.wait_for("cudap to exit", function()
    return M.lua([[return require("dap").session() == nil]]) and M.adapter_count() == 0
  end)
  if M.has(M.messages(), "`cudap` exited with") then
    local stderr = vim.fn.readfile(state .. "/nvim/dap-cudap-stderr.log")
    error("cudap failed as it exited:\n" .. table.concat(stderr, "\n"))
  end
end

M.prompts_seen = 0

--- Waits until the command line asks cudap's next question, and returns that.
function M.next_prompt(kind)
  M.prompts_seen = M.prompts_seen + 1
  M.wait_for("a prompt of kind " .. kind, function()
    return M.lua([[return #Prompts >= ... and vim.fn.mode() == "c"]], M.prompts_seen) == true
  end)
  local prompt = M.lua("return Prompts[...]", M.prompts_seen)
  assert(prompt.kind == kind, ("Expected %s, got %s"):format(kind, vim.inspect(prompt)))
  local hidden = M.lua("return vim.fn.getcmdtype()") ~= "@"
  assert(hidden == (kind ~= "hostKey"), "Exactly the secrets must be hidden as they are typed")
  if vim.fn.exists("*getcmdprompt") == 1 then
    M.expect(M.lua("return vim.fn.getcmdprompt()"), vim.trim(prompt.message))
  end
  return prompt
end

function M.start()
  M.lua([[vim.cmd("messages clear"); require("dap").continue()]])
end

function M.wait_for_line(line, file)
  M.wait_for("a stop on line " .. line, function()
    return M.lua([[
      local frame = (require("dap").session() or {}).current_frame
      return frame and frame.scopes and frame.scopes[1].variables and vim.fn.line(".")
    ]]) == line
  end)
  assert(M.lua([[return vim.fn.expand("%:p")]]) == (file or workspace .. "/saxpy.cu"))
end

--- What one of nvim-dap's sidebars shows, once that has `part`.
function M.sidebar(name, part)
  return M.lua([[
    local name, part = ...
    local widgets = require("dap.ui.widgets")
    local view, text = widgets.sidebar(widgets[name]), ""
    view.open()
    vim.wait(60000, function()
      text = table.concat(vim.api.nvim_buf_get_lines(view.buf, 0, -1, true), "\n")
      return text:find(part, 1, true) ~= nil
    end)
    view.close()
    return text
  ]], name, part)
end

function M.buffer_text()
  return M.lua([[return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")]])
end

function M.health_in(folder)
  return M.lua([[
    local back = vim.fn.chdir(...)
    vim.cmd("checkhealth cudap")
    local function report()
      return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
    end
    vim.wait(60000, function() return vim.bo.filetype == "checkhealth" end)
    local text = report()
    vim.cmd("bwipeout")
    vim.fn.chdir(back)
    return text
  ]], folder)
end

function M.host_is_known()
  local settings = vim.fn.system({ "ssh", "-G", "-F", vim.env.CUDAP_TEST_SSH_CONFIG, "board" })
  return vim.fn.getfsize(settings:match("\nuserknownhostsfile (%S+)")) > 0
end

function M.test(name, body)
  local ok, failure = xpcall(body, debug.traceback)
  io.stdout:write(ok and "ok: " or "FAILED: ", name, "\n")
  if not ok then
    io.stdout:write(failure, "\nThe editor's messages:", select(2, pcall(M.messages)), "\n")
    vim.fn.jobstop(editor)
    os.exit(1)
  end
end

function M.quit()
  vim.fn.jobstop(editor)
  vim.fn.jobwait({ editor }, WAIT_MS)
end

return M
