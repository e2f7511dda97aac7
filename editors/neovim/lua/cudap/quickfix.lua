--- Puts a build's messages about source lines in the quickfix list.
local M = {}

local TITLE = "cudap build"
--- The linker says only "undefined reference" or "multiple definition".
local TYPES = { error = "E", undefined = "E", multiple = "E", warning = "W", note = "N" }

--- These are the entries of each session's build that is under way.
---@type table<dap.Session, table[]>
local pending = setmetatable({}, { __mode = "k" })

--- The first such word decides, because the rest of a message can quote the user's code.
---@param text string
---@return string?
local function type_of(text)
  for word in text:lower():gmatch("%a+") do
    if TYPES[word] then
      return TYPES[word]
    end
  end
end

---@param session dap.Session
---@param event dap.OutputEvent
function M.on_output(session, event)
  local path = event.source and event.source.path
  if session.adapter.id ~= "cudap" or not path then
    return
  end
  local text = vim.trim((event.output:gsub(vim.pesc(path) .. "[:%d]*", "", 1)))
  local kind = type_of(text)
  if kind then
    local line, column = event.line, event.column
    local item = { filename = path, lnum = line, col = column, text = text, type = kind }
    pending[session] = pending[session] or {}
    table.insert(pending[session], item)
  end
end

--- Replaces the last build's list, and leaves the user's other lists alone.
---@param session dap.Session
---@param failure dap.ErrorResponse?
function M.on_launched(session, failure)
  if session.config.parentSession then
    return
  end
  local items = pending[session] or {}
  pending[session] = nil
  local is_current = vim.fn.getqflist({ title = true }).title == TITLE
  if session.adapter.id ~= "cudap" or (#items == 0 and not is_current) then
    return
  end
  vim.fn.setqflist({}, is_current and "r" or " ", { title = TITLE, items = items })
  -- This opens the list after a failed build, and closes it once it is empty.
  if failure or #items == 0 then
    local window = vim.api.nvim_get_current_win()
    vim.cmd("botright cwindow")
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_set_current_win(window)
    end
  end
end

return M
