--- Finds the cudap binary.
local M = {}

--- PREFIX/bin/cudap, if this file is installed under PREFIX/share/nvim.
---@return string?
local function installed_with_plugin()
  local this_file = vim.fn.resolve(vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p"))
  local prefix = this_file:match("^(.*)/share/nvim/site/pack/cudap/")
  return prefix and prefix .. "/bin/cudap"
end

---@param path string? The user's choice.
---@return string command
function M.find(path)
  if path then
    return vim.fs.normalize(path)
  end
  local installed = installed_with_plugin()
  if vim.fn.executable("cudap") == 0 and installed and vim.fn.executable(installed) == 1 then
    return installed
  end
  return "cudap"
end

return M
