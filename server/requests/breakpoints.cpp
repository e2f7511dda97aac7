#include <limits>

#include "dap/requests.hpp"
#include "server/requests/events.hpp"
#include "server/requests/handlers.hpp"

namespace cudap::requests {
namespace {

Task<dap::SetBreakpoints::Body> setBreakpoints(Debugging& with, dap::SetBreakpoints request) {
  for (int& line : request.lines) {
    if (line < std::numeric_limits<int>::max()) line += 1 - with.editor.origins.line;
  }
  const std::vector<debugger::Breakpoint> breakpoints =
      co_await with.debugger.setBreakpoints(request.path, request.lines);
  dap::SetBreakpoints::Body body;
  for (const debugger::Breakpoint& breakpoint : breakpoints) {
    body.breakpoints.push_back(toDap(breakpoint, with.editor));
  }
  co_return body;
}

/// cudap offers no filters, but nvim-dap and VS Code may send the empty list all the same.
Task<dap::Empty> setExceptionBreakpoints(Debugging& /*with*/,
                                         dap::SetExceptionBreakpoints request) {
  if (!request.filters.empty()) {
    throw Error(Error::Kind::BadRequest,
                "cudap has no exception filter \"" + request.filters.front() + "\".");
  }
  co_return dap::Empty();
}

}  // namespace

void addBreakpointHandlers(Dispatcher& dispatcher, Debugging& debugging) {
  dispatcher.on(debugging, setBreakpoints);
  dispatcher.on(debugging, setExceptionBreakpoints);
}

}  // namespace cudap::requests
