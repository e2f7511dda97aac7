#include "server/agent/daemon/streams.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "server/agent/launch/debugger.hpp"
#include "server/agent/system/processes.hpp"

namespace cudap::agent {

void Streams::handle(const Frame& frame) {
  if (frame.type == FrameType::Open) {
    open(frame.stream, unpack(frame.payload));
  } else if (const auto stream = streams_.find(frame.stream); stream != streams_.end()) {
    stream->second.handle(frame);
  }
}

void Streams::open(std::uint32_t id, const Fields& request) {
  const std::int64_t number = numberAt(request, 0);
  if (number < 0 || number > static_cast<int>(Service::Program) || streams_.contains(id))
    throw ProtocolError("a stream cannot be opened so");
  const auto service = static_cast<Service>(number);
  try {
    if (refuses_) throw std::system_error(ECANCELED, std::generic_category());
    streams_.try_emplace(id, link_, id, service, start(service, fieldsFrom(request, 1)));
  } catch (const std::system_error& error) {
    link_.send(FrameType::Data, id, std::string("cudap's agent failed at ") + error.what() + "\n");
    link_.send(FrameType::End, id);
    link_.send(FrameType::Exit, id, pack({"126"}));
  }
}

Stream::Ends Streams::start(Service service, const Fields& arguments) {
  if (service == Service::Terminal) return openTerminal(/*interactive=*/!arguments.empty());
  if (service == Service::Errors) {
    Pipe pipe;
    errors_ = std::move(pipe.writer);
    return {Descriptor(), std::move(pipe.reader)};
  }
  Fields argv;
  if (service == Service::Files) argv = {folder_.agent(), "files"};
  if (service == Service::Program) argv = {folder_.agent(), "run"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return spawn(service, argv);
}

Stream::Ends Streams::spawn(Service service, const Fields& argv) {
  Pipe input;
  Pipe output;
  const Descriptor errors = service == Service::Program ? std::move(errors_) : Descriptor();
  const auto body = [&] {
    ::setsid();
    ::dup2(input.reader.get(), STDIN_FILENO);
    ::dup2(output.writer.get(), STDOUT_FILENO);
    ::dup2(errors ? errors.get() : output.writer.get(), STDERR_FILENO);
    if (service == Service::Debugger) becomeDebugger(folder_, argv);
    execute(argv);
  };
  const pid_t child = service == Service::Debugger ? forkDebugger(body) : forkChild(body);
  sessions_[service].insert(child);
  return {std::move(input.writer), std::move(output.reader), child};
}

Stream::Ends Streams::openTerminal(bool interactive) {
  Descriptor master = openFile("/dev/ptmx", O_RDWR);
  checked(::unlockpt(master.get()), "unlockpt");
  const std::string device = ::ptsname(master.get());
  terminal_ = openFile(device, O_RDWR);
  writeFile(folder_ / "terminal", device);

  ::tcgetattr(terminal_.get(), &terminalModes_);
  terminalModes_.c_cc[VSUSP] = _POSIX_VDISABLE;
  // For the debug console, line feeds stay line feeds, and the editor shows what was typed.
  if (!interactive) {
    terminalModes_.c_oflag &= ~tcflag_t{OPOST};
    terminalModes_.c_lflag &= ~tcflag_t{ECHO};
  }
  resetTerminal();
  const winsize size{24, 80, 0, 0};
  ::ioctl(master.get(), TIOCSWINSZ, &size);
  Descriptor input = duplicate(master.get());
  return {std::move(input), std::move(master)};
}

void Streams::resetTerminal() {
  forEach(Service::Terminal, &Stream::dropInput);
  ::tcflush(terminal_.get(), TCIFLUSH);
  ::tcsetattr(terminal_.get(), TCSANOW, &terminalModes_);
}

void Streams::onChildExit(pid_t child, int waitStatus) {
  for (auto& [id, stream] : streams_) {
    if (!stream.hasLiveProcess() || stream.process() != child) continue;
    stream.onExit(waitStatus);
    if (stream.service() == Service::Program) forEach(Service::Errors, &Stream::endOutputSoon);
    // An agent that ended with a failure never served, and cudap may have started another since.
    if (stream.service() == Service::Agent && waitStatus == 0) lostAgent_ = true;
  }
}

void Streams::addTo(PollSet& polls) {
  std::erase_if(streams_, [](const auto& entry) { return entry.second.isOver(); });
  for (auto& [id, stream] : streams_) stream.addTo(polls);
}

void Streams::forEach(Service service, const std::function<void(Stream&)>& action) {
  for (auto& [id, stream] : streams_) {
    if (stream.service() == service) action(stream);
  }
}

bool Streams::hasLiveProcess(Service service) const {
  return std::ranges::any_of(streams_, [service](const auto& entry) {
    return entry.second.service() == service && entry.second.hasLiveProcess();
  });
}

bool Streams::hasStarted(pid_t session) const {
  return std::ranges::any_of(
      sessions_, [session](const auto& entry) { return entry.second.contains(session); });
}

}  // namespace cudap::agent
