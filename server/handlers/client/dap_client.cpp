#include "server/handlers/client/dap_client.hpp"

#include "dap/framing.hpp"

namespace cudap::handlers {

DapClient::DapClient(const Executor& executor, Log& log, std::shared_ptr<transport::Pipe> output)
    : tasks_(executor), log_(log), output_(std::move(output)) {
  tasks_.spawn(write());
}

void DapClient::send(dap::Output output) {
  if (!capabilities.colours) output.output = ansiFilters_[output.category].feed(output.output);
  if (!output.output.empty()) enqueue(encoder_.event(dap::Output::event, output));
}

void DapClient::respond(const dap::RequestId& request, dap::Json body) {
  enqueue(encoder_.response(request, std::move(body)));
}

void DapClient::refuse(const dap::RequestId& request, const dap::Failure& failure) {
  enqueue(encoder_.failure(request, failure));
}

Task<> DapClient::ready() {
  constexpr std::size_t little = std::size_t{64} << 10;
  return changed_.until([this] { return queued_.size() < little; });
}

Task<> DapClient::flush() {
  co_await changed_.until([this] { return idle(); });
  close();
  co_await tasks_.join();
}

void DapClient::close() {
  closed_ = true;
  queued_.clear();
  output_->close();
  changed_.notify();
}

void DapClient::enqueue(const std::string& message) {
  log_.write("dap>", message);
  if (closed_) return;
  queued_ += dap::frame(message);
  changed_.notify();
}

Task<> DapClient::write() {
  for (;;) {
    co_await changed_.until([this] { return !queued_.empty() || closed_; });
    if (closed_) co_return;
    writing_ = true;
    std::string bytes = std::exchange(queued_, {});
    const bool written = co_await output_->write(std::move(bytes));
    writing_ = false;
    changed_.notify();
    if (!written) close();
  }
}

}  // namespace cudap::handlers
