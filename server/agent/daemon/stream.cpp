#include "server/agent/daemon/stream.hpp"

#include <array>
#include <csignal>
#include <cstring>

#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/agent/system/processes.hpp"

namespace cudap::agent {

Stream::Stream(Link& link, std::uint32_t id, Service service, Ends ends)
    : link_(link),
      id_(id),
      service_(service),
      ends_{nonBlocking(std::move(ends.input)), nonBlocking(std::move(ends.output)), ends.process},
      window_(windowOf(service)) {}

void Stream::handle(const Frame& frame) {
  if (frame.type == FrameType::Data) {
    uncredited_ += frame.payload.size();
    if (uncredited_ > windowOf(service_)) throw ProtocolError("a stream's window is overrun");
    if (!inputEnded_) write(frame.payload);
  } else if (frame.type == FrameType::Credit) {
    const auto credit = static_cast<std::size_t>(numberAt(unpack(frame.payload), 0));
    window_ = std::min(window_ + credit, windowOf(service_));
  } else if (frame.type == FrameType::Resize) {
    const Fields size = unpack(frame.payload);
    const winsize cells{static_cast<unsigned short>(numberAt(size, 1)),
                        static_cast<unsigned short>(numberAt(size, 0)), 0, 0};
    ::ioctl(ends_.output.get(), TIOCSWINSZ, &cells);
  } else {
    inputEnded_ = true;
    writeInput();
    if (frame.type != FrameType::Close) return;
    closed_ = true;
    discardOutput();
    if (service_ == Service::Files) ends_.output.close();
  }
}

void Stream::onExit(int waitStatus) {
  exited_ = true;
  // As in a shell, the signals that a user or a reader sends on purpose get no words.
  const int signal = WIFSIGNALED(waitStatus) ? WTERMSIG(waitStatus) : 0;
  const bool described = signal != 0 && signal != SIGINT && signal != SIGPIPE;
  link_.send(
      FrameType::Exit, id_,
      pack({std::to_string(shellStatusOf(waitStatus)), described ? ::strsignal(signal) : ""}));
  closeInput();
  // A daemon that the process has started, such as a compiler cache, may keep the pipe open.
  endOutputSoon();
}

void Stream::addTo(PollSet& polls) {
  while (lastBytes_ && !outputEnded_ && (*lastBytes_ == 0 || maySend())) {
    if (*lastBytes_ == 0 || !readOutput()) discardOutput();
  }
  if (!input_.empty()) polls.add(ends_.input, POLLOUT, [this] { writeInput(); });
  if (const Clock::duration pause = nextRead_ - Clock::now(); pause > Clock::duration())
    return polls.wakeAfter(pause);
  if (outputEnded_ || maySend()) polls.add(ends_.output, POLLIN, [this] { readOutput(); });
}

void Stream::write(std::string bytes) {
  input_.push_back(std::move(bytes));
  writeInput();
}

void Stream::writeInput() {
  while (!input_.empty()) {
    std::string& bytes = input_.front();
    const ssize_t written = ::write(ends_.input.get(), bytes.data(), bytes.size());
    if (written < 0 && errno == EAGAIN) return;
    // Input that nobody reads any more is dropped.
    const std::size_t size = written < 0 ? bytes.size() : static_cast<std::size_t>(written);
    if (bytes.erase(0, size).empty()) input_.pop_front();
    onConsumed(size);
  }
  // The watchdog must be able to talk to a debugger that cudap is done with.
  if (inputEnded_ && service_ != Service::Debugger) ends_.input.close();
}

void Stream::onConsumed(std::size_t size) {
  consumed_ += size;
  if (consumed_ < windowOf(service_) / 8 || inputEnded_) return;
  uncredited_ -= consumed_;
  link_.send(FrameType::Credit, id_, pack({std::to_string(std::exchange(consumed_, 0))}));
}

void Stream::dropInput() {
  for (const std::string& bytes : std::exchange(input_, {})) onConsumed(bytes.size());
  // What cudap still sends must not get between the watchdog's commands.
  if (service_ == Service::Debugger) inputEnded_ = true;
}

void Stream::closeInput() {
  input_.clear();
  inputEnded_ = true;
  ends_.input.close();
}

bool Stream::readOutput() {
  std::array<char, maxDataSize> buffer;
  const std::size_t room =
      outputEnded_ ? buffer.size()
                   : std::min({buffer.size(), window_, lastBytes_.value_or(buffer.size())});
  if (room == 0) return false;
  const ssize_t result = ::read(ends_.output.get(), buffer.data(), room);
  if (result < 0 && errno == EAGAIN) return false;
  if (result <= 0) {
    discardOutput();
    ends_.output.close();
    return false;
  }
  if (outputEnded_) return true;
  const auto size = static_cast<std::size_t>(result);
  window_ -= size;
  if (lastBytes_) *lastBytes_ -= size;
  const std::string_view bytes(buffer.data(), size);
  link_.send(FrameType::Data, id_, std::string(bytes));
  if (service_ == Service::Debugger) paceReads(bytes);
  return true;
}

void Stream::paceReads(std::string_view bytes) {
  constexpr Clock::duration shortest = std::chrono::microseconds(400);
  constexpr Clock::duration longest = std::chrono::milliseconds(2);
  const Clock::time_point now = Clock::now();
  const bool isAtPrompt = bytes.ends_with("(gdb) \n");
  hasShownPrompt_ = hasShownPrompt_ || isAtPrompt;
  // gdb writes each small record by itself, and passing one on costs more than making it. So the
  // next ones gather for a moment, unless gdb has finished a command.
  if (!hasShownPrompt_ || isAtPrompt || bytes.size() >= 4096) {
    burstStart_ = now;
    return;
  }
  if (now - nextRead_ > longest) burstStart_ = now;
  // The moment grows in a long burst, such as a logpoint's, but stays a small part of it.
  nextRead_ = now + std::clamp((now - burstStart_) / 32, shortest, longest);
}

void Stream::endOutputSoon() {
  // This is more than a pipe or a terminal holds.
  if (!lastBytes_) lastBytes_ = std::size_t{2} << 20;
}

void Stream::discardOutput() {
  if (!std::exchange(outputEnded_, true) && !closed_) link_.send(FrameType::End, id_);
}

void Stream::hangUp() {
  closeInput();
  discardOutput();
  ends_.output.close();
}

}  // namespace cudap::agent
