--- Registers cudap with nvim-dap.
local M = {}

---@class cudap.Options
---@field path? string The cudap binary. Default: the one on PATH, or the one installed with this.

---@param path string?
---@return dap.ExecutableAdapter
local function adapter(path)
  return {
    type = "executable",
    id = "cudap",
    command = require("cudap.binary").find(path),
    options = {
      -- nvim-dap applies this limit, 4 s by default, to the whole launch, with prompts and upload.
      initialize_timeout_sec = 3600,
      -- The program gets time to shut down, and then the board is cleaned.
      disconnect_timeout_sec = 12,
    },
    enrich_config = function(config, on_config)
      on_config(vim.tbl_extend("keep", config, { prompts = true }))
    end,
  }
end

local function add_commands()
  local focus = require("cudap.focus")
  vim.api.nvim_create_user_command("CudapFocus", function(command)
    focus.move(command.args)
  end, { nargs = "+", complete = focus.complete, desc = "Move the GPU focus: block 1 thread 3" })
  vim.api.nvim_create_user_command("CudapDoctor", function(command)
    require("cudap.doctor").run(command.fargs)
  end, { nargs = "*", complete = "file", desc = "Check the board and the program" })
end

---@param options? cudap.Options
function M.setup(options)
  local found, dap = pcall(require, "dap")
  if not found then
    vim.notify("cudap needs nvim-dap. Install it, and load it first.", vim.log.levels.ERROR)
    return
  end
  dap.adapters.cudap = adapter((options or {}).path)
  dap.listeners.after["event_cudap/prompt"].cudap = require("cudap.prompts").on_prompt
  dap.listeners.after.event_output.cudap = require("cudap.notices").on_output
  local quickfix = require("cudap.quickfix")
  dap.listeners.before.event_output.cudap = quickfix.on_output
  dap.listeners.before.launch.cudap = quickfix.on_launched
  dap.listeners.before.restart.cudap = quickfix.on_launched
  -- nvim-dap offers .vscode/launch.json in any buffer. This is for files given to load_launchjs().
  require("dap.ext.vscode").type_to_filetypes.cudap = { "cuda", "c", "cpp" }
  add_commands()
end

return M
