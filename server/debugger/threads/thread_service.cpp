#include "server/debugger/threads/thread_service.hpp"

#include "server/debugger/cuda/exceptions.hpp"
#include "server/debugger/threads/exception_info.hpp"
#include "server/debugger/threads/stop_reporter.hpp"

namespace cudap::debugger {

Task<std::vector<Thread>> ThreadService::threads() {
  if (state_->phase == RunState::Phase::Stopped) co_await stacks_.updateThreadNames();
  if (state_->isStopped()) co_await gpuThreads_.listGroups();
  std::vector<Thread> all = state_->isStopped() ? gpuThreads_.list() : std::vector<Thread>();
  const std::vector<Thread> host = stacks_.threads();
  all.insert(all.end(), host.begin(), host.end());
  co_return all;
}

Task<Stack> ThreadService::stack(int thread, int start, int count) {
  state_.requireStopped();
  return stacks_.stack(thread, start, count);
}

Task<ExceptionInfo> ThreadService::exceptionInfo(int thread) {
  state_.requireStopped();
  const Context top = stacks_.topOf(thread);
  const StopInfo info = reporter_.stopInfo();
  if (!info.isExceptionIn(top))
    throw Error(Error::Kind::BadRequest, "That thread did not stop for a signal or an exception.");
  if (!info.exceptionEvent.empty())
    co_return co_await explainException(cache_, top, info.exceptionEvent);
  if (info.why.isCudaSignal())
    co_return co_await explainCudaFault(cache_, top, info.why, info.stop.wholeWarp);
  if (info.stop.signal) co_return *info.stop.signal;
  co_return ExceptionInfo{"Stopped by the debugger", info.stop.description};
}

}  // namespace cudap::debugger
