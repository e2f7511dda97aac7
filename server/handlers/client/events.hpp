#pragma once

#include <functional>
#include <string>

#include "server/handlers/children/listener.hpp"
#include "server/handlers/dispatcher.hpp"
#include "server/session/session_events.hpp"

namespace cudap::handlers {

/// Tells the editor what happens in the session.
class EventSender final : public session::SessionEvents {
 public:
  /// `cudapCommand` starts this program.
  EventSender(DapClient& client, Dispatcher& dispatcher, ChildListener& children,
              std::string cudapCommand)
      : client_(client),
        dispatcher_(dispatcher),
        children_(children),
        cudapCommand_(std::move(cudapCommand)) {}

  void stopped(const debugger::Stop& stop) override;
  void continued(int thread) override;
  void threadStarted(int id) override;
  void threadExited(int id) override;
  void sourceLoaded(const debugger::Source& source) override;
  void breakpointChanged(const debugger::Breakpoint& breakpoint,
                         debugger::Breakpoint::Change change) override;
  void focusChanged(const std::optional<debugger::GpuFocus>& focus) override;
  void alert(const std::string& text) override { failed(text); }
  void notice(const std::string& text) override;
  Task<> awaitOutputDrained() override { return client_.ready(); }
  void progress(const std::string& doing, std::optional<int> percent) override;
  void buildOutput(const BuildMessage& message) override;
  void openTerminal(const std::string& socket,
                    std::function<void(const std::string&)> failed) override;
  void childWaits(int id, const std::string& name) override { children_.offer(id, name); }
  Task<> programOutput(std::string text) override;
  void failed(const std::string& cause) override;
  void ended(std::optional<int> exitCode) override;

  /// Keeps `ended` silent, since the editor has heard of the end from another cudap.
  void skipEnd() { skipsEnd_ = true; }
  /// Takes the editor's response to `openTerminal`.
  void onResponse(const dap::ClientResponse& outcome);

 private:
  DapClient& client_;
  Dispatcher& dispatcher_;
  ChildListener& children_;
  std::string cudapCommand_;
  bool skipsEnd_ = false;
  std::int64_t terminalRequest_ = 0;
  std::function<void(const std::string&)> terminalFailed_;
};

}  // namespace cudap::handlers
