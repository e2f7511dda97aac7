
#include "dap/requests/inspection.hpp"
#include "server/handlers/client/conversions.hpp"
#include "server/handlers/handlers.hpp"

namespace cudap::handlers {
namespace {

Task<dap::Threads::Body> threads(debugger::ThreadService& service, dap::Threads /*request*/) {
  const std::vector<debugger::Thread> found = co_await service.threads();
  dap::Threads::Body body;
  for (const debugger::Thread& thread : found) body.threads.push_back({thread.id, thread.name});
  co_return body;
}

Task<dap::StackTrace::Body> stackTrace(debugger::ThreadService& service, dap::StackTrace request,
                                       RequestContext context) {
  const debugger::Stack stack =
      co_await service.stack(request.threadId, request.startFrame, request.levels);
  dap::StackTrace::Body body{{}, stack.depth};
  for (debugger::Frame frame : stack.frames) {
    // Other editors open the first frame that has a source.
    if (frame.isAboveUsersFault && !context.client.capabilities.skipsSubtleFrames)
      frame.source = {};
    const bool hasSource = !frame.source.path.empty();
    body.stackFrames.push_back({frame.id, frame.name, toDap(frame.source),
                                hasSource ? context.client.lineToClient(frame.line) : 0,
                                hasSource ? context.client.origins.column : 0, frame.address,
                                /*subtle=*/!hasSource || frame.deemphasized});
  }
  co_return body;
}

Task<dap::ExceptionInfo::Body> exceptionInfo(debugger::ThreadService& service,
                                             dap::ExceptionInfo request) {
  const debugger::ExceptionInfo info = co_await service.exceptionInfo(request.threadId);
  co_return dap::ExceptionInfo::Body{info.name, info.description,
                                     info.signal ? "unhandled" : "always"};
}

}  // namespace

void addThreadHandlers(Dispatcher& dispatcher) {
  dispatcher.on(threads);
  dispatcher.on(stackTrace, {"supportsDelayedStackTraceLoading"});
  dispatcher.on(exceptionInfo, {"supportsExceptionInfoRequest"});
}

}  // namespace cudap::handlers
