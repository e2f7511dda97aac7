#include "server/session/child_sessions.hpp"

namespace cudap::session {

ChildClaim::ChildClaim(std::shared_ptr<ChildSessions> all, board::ChildProcess child)
    : all_(std::move(all)), child_(std::move(child)) {
  ++all_->claims_;
}

// NOLINTNEXTLINE(bugprone-exception-escape): Sending only queues.
ChildClaim::~ChildClaim() {
  all_->board_.children().release(child_.id);
  --all_->claims_;
  all_->changed_.notify();
}

config::Launch ChildClaim::launch() const {
  config::Launch launch = all_->board_.launch();
  launch.mode = config::Mode::Attach;
  launch.processId = child_.id;
  launch.children = {};
  launch.stopAtEntry = launch.stopAtEntry && !child_.isFork;
  // Before 12, cuda-gdb locks each GPU that it sees once the driver is loaded, as the parent's has.
  if (child_.hasDriver) launch.debuggerEnv["CUDA_VISIBLE_DEVICES"] = "99";
  if (child_.executable != all_->board_.paths().program) launch.program.clear();
  return launch;
}

Task<> ChildSessions::end() {
  ending_ = true;
  changed_.notify();
  return changed_.until([this] { return claims_ == 0; });
}

}  // namespace cudap::session
