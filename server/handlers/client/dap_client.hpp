#pragma once

#include <limits>
#include <map>
#include <memory>
#include <string>

#include "dap/envelope.hpp"
#include "dap/events.hpp"
#include "server/support/ansi_filter.hpp"
#include "server/support/async/task_group.hpp"
#include "server/support/log.hpp"
#include "transport/pipe.hpp"

namespace cudap::handlers {

/// The stream of messages to the editor. Sending never waits, so messages leave in the order of
/// the calls.
class DapClient {
 public:
  DapClient(const Executor& executor, Log& log, std::shared_ptr<transport::Pipe> output);

  template <class Event>
  void send(const Event& event) {
    enqueue(encoder_.event(Event::event, event));
  }
  /// Leaves out the colours for an editor that cannot show them.
  void send(dap::Output output);
  /// Returns the request's seq.
  template <class Request>
  std::int64_t ask(const Request& request) {
    enqueue(encoder_.request(Request::command, request));
    return encoder_.lastSeq();
  }
  void respond(const dap::RequestId& request, dap::Json body);
  void refuse(const dap::RequestId& request, const dap::Failure& failure);
  /// Sends a message that another cudap has made.
  void passOn(dap::Json message) { enqueue(encoder_.renumber(std::move(message))); }

  /// Waits until little is queued. Whatever can send without limit calls it, which bounds memory
  /// and the time that a response waits behind it.
  Task<> ready();
  /// Waits until all is written, and then closes. The client can be destroyed only after this.
  Task<> flush();
  [[nodiscard]] bool idle() const { return queued_.empty() && !writing_; }
  /// Drops what is queued and all that is sent later.
  void close();

  /// DAP lets the editor count lines and columns from 0.
  struct Origins {
    int line = 1;
    int column = 1;
  };
  Origins origins;
  [[nodiscard]] int lineToClient(int line) const { return line - 1 + origins.line; }
  [[nodiscard]] int lineFromClient(int line) const {
    return line < std::numeric_limits<int>::max() ? line + (1 - origins.line) : line;
  }

  /// This is what the editor declared in `initialize`.
  struct Capabilities {
    bool progress = false;
    bool invalidation = false;
    bool terminals = false;
    bool childSessions = false;
    bool colours = false;
    /// DAP has no capability for this, and only VS Code does it.
    bool skipsSubtleFrames = false;
  };
  Capabilities capabilities;

 private:
  void enqueue(const std::string& message);
  Task<> write();

  TaskGroup tasks_;
  Log& log_;
  std::shared_ptr<transport::Pipe> output_;
  dap::Encoder encoder_;
  /// The key is the category, since a sequence may be split over several events.
  std::map<std::string, AnsiFilter> ansiFilters_;
  std::string queued_;
  bool writing_ = false;
  bool closed_ = false;
  AsyncEvent changed_;
};

}  // namespace cudap::handlers
