#pragma once

#include <functional>

#include "server/handlers/client/prompts.hpp"
#include "server/handlers/dispatcher.hpp"

// The DAP handlers, in one file for each topic. A handler is a function from a service and typed
// arguments to a typed body. It keeps no state, and reports a failure by throwing an Error.
namespace cudap::handlers {

/// The handlers that start, restart and end the session share this state.
struct Lifecycle {
  DapClient& client;
  Dispatcher& dispatcher;
  Log& log;
  session::Session& session;
  session::SessionEvents& events;
  Prompts& prompts;
  std::function<void()> stopReadingRequests;
  /// This is null unless the requests come from the ParentRelay of a child's session.
  session::Session* parent;
  /// A restart that brings no configuration uses the one that the session was started with.
  dap::Json configuration = {};
  bool attached = false;
  /// Whether that configuration let cudap ask the editor questions.
  bool prompting = false;
  /// Whether a restart is waiting for the editor's breakpoints.
  bool configuring = false;
  AsyncEvent configured = {};
};

void addLifecycleHandlers(Dispatcher& dispatcher, Lifecycle& lifecycle);
void addBreakpointHandlers(Dispatcher& dispatcher, session::Session& session);
void addExecutionHandlers(Dispatcher& dispatcher);
void addThreadHandlers(Dispatcher& dispatcher);
void addVariableHandlers(Dispatcher& dispatcher);
void addConsoleHandlers(Dispatcher& dispatcher);
void addMemoryHandlers(Dispatcher& dispatcher);
void addModuleHandlers(Dispatcher& dispatcher);
void addCudaHandlers(Dispatcher& dispatcher);

}  // namespace cudap::handlers
