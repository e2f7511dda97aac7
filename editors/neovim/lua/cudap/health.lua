--- :checkhealth cudap
local M = {}

local health = vim.health
local VERSION_TIMEOUT_MS = 10000

---@return table? dap nvim-dap's module
local function check_nvim_dap()
  local found, dap = pcall(require, "dap")
  if not found then
    health.error("nvim-dap is not installed", "Install the plug-in mfussenegger/nvim-dap.")
    return nil
  end
  if not dap.providers then
    health.error("nvim-dap is too old to read launch.json by itself", "Update it.")
    return nil
  end
  health.ok("nvim-dap is installed")
  return dap
end

---@param dap table
local function check_setup(dap)
  if dap.listeners.after["event_cudap/prompt"].cudap then
    health.ok("setup() has run")
  else
    health.error("setup() has not run", 'Add `require("cudap").setup()` to your configuration.')
  end
end

---@param dap table?
local function check_binary(dap)
  local adapter = dap and dap.adapters.cudap
  local command = type(adapter) == "table" and adapter.command or require("cudap.binary").find()
  local fix = 'Put cudap on PATH, or name it: `require("cudap").setup({ path = "..." })`.'
  if vim.fn.executable(command) == 0 then
    health.error(("`%s` is not an executable"):format(command), fix)
    return
  end
  local path = vim.fn.exepath(command)
  local started, process = pcall(vim.system, { path, "--version" })
  local result = started and process:wait(VERSION_TIMEOUT_MS) or { stderr = tostring(process) }
  local version = (result.stdout or ""):match("^cudap %S+")
  if version then
    health.ok(("%s at %s"):format(version, path))
  else
    local said = vim.trim(result.stderr or "")
    health.error(("`%s --version` did not give cudap's version. %s"):format(path, said), fix)
  end
end

local function check_ssh()
  if vim.fn.executable("ssh") == 1 then
    health.ok("ssh at " .. vim.fn.exepath("ssh"))
  else
    health.error("ssh is not on PATH", "Install the OpenSSH client: cudap reads its settings.")
  end
end

---@return string[]
local function json_fixes()
  local fixes = { "Remove any comma before a `}` or `]`, and a byte order mark (`:set nobomb`)." }
  if vim.fn.has("nvim-0.12") == 0 then
    table.insert(fixes, "Before Neovim 0.12, a comment must be a whole line that starts with //.")
  end
  return fixes
end

local function check_launch_json()
  local path = vim.fs.joinpath(vim.fn.getcwd(), ".vscode", "launch.json")
  local init = "Run `cudap init BOARD PROGRAM` in the project's folder, and start Neovim there."
  if vim.fn.filereadable(path) == 0 then
    health.warn("There is no " .. path, init)
    return
  end
  local readable, configurations = pcall(require("dap.ext.vscode").getconfigs, path)
  if not readable then
    local cause = tostring(configurations):gsub("^.-%.lua:%d+: ", "")
    health.error(("nvim-dap cannot read %s. %s"):format(path, cause), json_fixes())
    return
  end
  local ours = vim.tbl_filter(function(configuration)
    return configuration.type == "cudap"
  end, configurations)
  if #ours == 0 then
    health.warn(path .. " has no configuration of type cudap", init)
  end
  for _, configuration in ipairs(ours) do
    health.ok(('launch.json has "%s"'):format(configuration.name))
  end
end

function M.check()
  health.start("cudap")
  local dap = check_nvim_dap()
  check_binary(dap)
  check_ssh()
  if dap then
    check_setup(dap)
    check_launch_json()
  end
end

return M
