#include "dap/requests.hpp"
#include "server/requests/handlers.hpp"

namespace cudap::requests {
namespace {

using debugger::Debugger;
using debugger::Granularity;
using debugger::Motion;

Task<dap::Continue::Body> resume(Debugger& debugger, dap::Continue /*request*/) {
  co_await debugger.resume(Motion::Continue, Granularity::Line, 0);
  co_return dap::Continue::Body();
}

template <class Request, Motion Kind>
Task<dap::Empty> step(Debugger& debugger, Request request) {
  const Granularity granularity =
      request.byInstruction ? Granularity::Instruction : Granularity::Line;
  co_await debugger.resume(Kind, granularity, request.threadId);
  co_return dap::Empty();
}

Task<dap::Empty> pause(Debugger& debugger, dap::Pause /*request*/) {
  debugger.pause();
  co_return dap::Empty();
}

}  // namespace

void addRunningHandlers(Dispatcher& dispatcher, Debugger& debugger) {
  dispatcher.on(debugger, resume);
  dispatcher.on(debugger, step<dap::Next, Motion::StepOver>, {"supportsSteppingGranularity"});
  dispatcher.on(debugger, step<dap::StepIn, Motion::StepInto>);
  dispatcher.on(debugger, step<dap::StepOut, Motion::StepOut>);
  dispatcher.on(debugger, pause);
}

}  // namespace cudap::requests
