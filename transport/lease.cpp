#include "transport/lease.hpp"

namespace cudap::transport {

Task<std::shared_ptr<Process>> Lease::start(Command command) {
  std::shared_ptr<Process> started;
  if (!closed_) started = co_await machine_.start(std::move(command));
  if (closed_) throw Cancelled();
  std::erase_if(processes_, [](const auto& weak) { return weak.expired(); });
  processes_.push_back(started);
  co_return started;
}

void Lease::close() {
  closed_ = true;
  for (const auto& weak : processes_) {
    if (const auto started = weak.lock()) started->close();
  }
}

}  // namespace cudap::transport
