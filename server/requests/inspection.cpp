#include "dap/requests.hpp"
#include "server/requests/handlers.hpp"

namespace cudap::requests {
namespace {

dap::Variable toDap(const debugger::Variable& variable) {
  return {variable.name, variable.value, variable.type, variable.children, variable.length};
}

Task<dap::Threads::Body> threads(Debugging& with, dap::Threads /*request*/) {
  const std::vector<debugger::Thread> found = co_await with.debugger.threads();
  dap::Threads::Body body;
  for (const debugger::Thread& thread : found) body.threads.push_back({thread.id, thread.name});
  co_return body;
}

Task<dap::StackTrace::Body> stackTrace(Debugging& with, dap::StackTrace request) {
  const debugger::Stack stack =
      co_await with.debugger.stack(request.threadId, request.startFrame, request.levels);
  dap::StackTrace::Body body{{}, stack.depth};
  for (const debugger::Frame& frame : stack.frames) {
    const bool hasSource = !frame.path.empty();
    body.stackFrames.push_back({frame.id, frame.name, frame.path,
                                hasSource ? with.editor.lineToEditor(frame.line) : 0,
                                hasSource ? with.editor.origins.column : 0});
  }
  co_return body;
}

Task<dap::Scopes::Body> scopes(Debugging& with, dap::Scopes request) {
  dap::Scopes::Body body;
  body.scopes.push_back({"Locals", "locals", with.debugger.locals(request.frameId)});
  co_return body;
}

Task<dap::Variables::Body> variables(Debugging& with, dap::Variables request) {
  const debugger::Page page{request.filter != "indexed", request.filter != "named", request.start,
                            request.count};
  const std::vector<debugger::Variable> children =
      co_await with.debugger.children(request.variablesReference, page);
  dap::Variables::Body body;
  for (const debugger::Variable& child : children) body.variables.push_back(toDap(child));
  co_return body;
}

Task<dap::Evaluate::Body> evaluate(Debugging& with, dap::Evaluate request) {
  auto purpose = debugger::Purpose::Console;
  if (request.context == "hover") purpose = debugger::Purpose::Hover;
  if (request.context == "watch") purpose = debugger::Purpose::Watch;
  const debugger::Variable result =
      co_await with.debugger.evaluate(request.expression, request.frameId, purpose);
  co_return dap::Evaluate::Body{toDap(result)};
}

}  // namespace

void addInspectionHandlers(Dispatcher& dispatcher, Debugging& debugging) {
  dispatcher.on(debugging, threads);
  dispatcher.on(debugging, stackTrace, {"supportsDelayedStackTraceLoading"});
  dispatcher.on(debugging, scopes);
  dispatcher.on(debugging, variables);
  dispatcher.on(debugging, evaluate, {"supportsEvaluateForHovers"});
}

}  // namespace cudap::requests
