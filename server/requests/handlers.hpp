#pragma once

#include <functional>

#include "server/requests/dispatcher.hpp"
#include "server/requests/prompts.hpp"
#include "server/session/session.hpp"

// One function for each file of handlers.
namespace cudap::requests {

/// What the handlers of a run's start and end work with.
struct Lifecycle {
  Editor& editor;
  Dispatcher& dispatcher;
  Log& log;
  session::Session& session;
  session::Listener& listener;
  Prompts& prompts;
  /// Stops taking requests.
  std::function<void()> hangUp;
};

/// What all other handlers work with.
struct Debugging {
  debugger::Debugger& debugger;
  const Editor& editor;
};

void addLifecycleHandlers(Dispatcher& dispatcher, Lifecycle& lifecycle);
void addBreakpointHandlers(Dispatcher& dispatcher, Debugging& debugging);
void addRunningHandlers(Dispatcher& dispatcher, debugger::Debugger& debugger);
void addInspectionHandlers(Dispatcher& dispatcher, Debugging& debugging);

}  // namespace cudap::requests
