--- :CudapFocus, which moves the GPU focus.
local M = {}

local COORDINATES = { "block", "thread", "kernel", "lane", "warp", "sm", "device" }

---@param text string
local function fail(text)
  vim.notify(text, vim.log.levels.ERROR, { title = "cudap" })
end

--- cudap reports the move as a stop, so nvim-dap shows the new thread by itself.
---@param coordinates string As for cuda-gdb's `cuda` command, such as "block 1 thread 3".
function M.move(coordinates)
  local session = require("dap").session()
  if not session or session.adapter.id ~= "cudap" then
    return fail("cudap is not debugging a program.")
  end
  local frame = session.current_frame or {}
  local arguments = { expression = "cuda " .. coordinates, context = "repl", frameId = frame.id }
  session:request("evaluate", arguments, function(failure)
    if failure then
      fail(failure.message)
    end
  end)
end

---@param start string
---@return string[]
function M.complete(start)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, start)
  end, COORDINATES)
end

return M
