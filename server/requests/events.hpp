#pragma once

#include "dap/types.hpp"
#include "server/requests/editor.hpp"
#include "server/session/session.hpp"

namespace cudap::requests {

/// Tells the editor what happens in the session.
class Events final : public session::Listener {
 public:
  explicit Events(Editor& editor) : editor_(editor) {}

  void stopped(const debugger::Stop& stop) override;
  void threadStarted(int id) override;
  void threadExited(int id) override;
  void breakpointChanged(const debugger::Breakpoint& breakpoint) override;
  void notice(const std::string& text) override;
  Task<> programOutput(std::string text) override;
  void failed(const std::string& cause) override;
  void ended(std::optional<int> exitCode) override;

 private:
  Editor& editor_;
};

dap::Breakpoint toDap(const debugger::Breakpoint& breakpoint, const Editor& editor);

}  // namespace cudap::requests
