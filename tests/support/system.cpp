#include "support/system.hpp"

#include <array>
#include <csignal>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudap::test {

std::string listingOf(const fs::path& folder) {
  std::string listing;
  for (const fs::path& path : std::set<fs::path>(fs::recursive_directory_iterator(folder),
                                                 fs::recursive_directory_iterator()))
    listing += path.lexically_relative(folder).string() + "\n";
  return listing;
}

std::string readFile(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void writeFile(const fs::path& path, const std::string& text, bool executable) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
  if (executable) fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
}

int lineWith(const fs::path& source, const std::string& text) {
  std::ifstream file(source);
  int number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    if (line.find(text) != std::string::npos) return number;
  }
  throw std::runtime_error(source.string() + " has no line with " + text);
}

void waitUntil(const std::function<bool()>& condition, const std::string& what) {
  const auto deadline = std::chrono::steady_clock::now() + waitTimeout();
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("never happened: " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

Scratch::Scratch(const fs::path& parent) {
  std::string name = parent / "cudap_test.XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Child::Child(const std::vector<std::string>& argv, const fs::path& errorFile,
             const Environment& more) {
  std::signal(SIGPIPE, SIG_IGN);
  std::vector<std::string> words = {"env"};
  for (const auto& [name, value] : more)
    words.push_back(std::string(name).append("=").append(value));
  words.insert(words.end(), argv.begin(), argv.end());
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();

  std::array<int, 2> input{};
  std::array<int, 2> output{};
  if (::pipe2(input.data(), O_CLOEXEC) != 0 || ::pipe2(output.data(), O_CLOEXEC) != 0) {
    throw std::runtime_error("cannot make a pipe");
  }
  pid_ = ::fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(input[0], STDIN_FILENO);
    ::dup2(output[1], STDOUT_FILENO);
    ::dup2(::open(errorFile.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
           STDERR_FILENO);
    std::signal(SIGPIPE, SIG_DFL);
    ::execvp(pointers[0], pointers.data());
    ::_exit(127);
  }
  ::close(input[0]);
  ::close(output[1]);
  input_ = input[1];
  output_ = output[0];
}

Child::~Child() {
  if (running()) {
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
  }
  closeInput();
  closeOutput();
}

void Child::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(input_, bytes.data(), bytes.size());
    if (written < 0) return;  // The child's output or exit status tells why.
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Child::closeInput() {
  if (input_ >= 0) ::close(input_);
  input_ = -1;
}

void Child::closeOutput() {
  if (output_ >= 0) ::close(output_);
  output_ = -1;
}

std::string Child::read() const {
  pollfd readable{output_, POLLIN, 0};
  if (::poll(&readable, 1, static_cast<int>(std::chrono::milliseconds(waitTimeout()).count())) !=
      1) {
    throw std::runtime_error("a process fell silent");
  }
  std::string bytes(std::size_t{64} << 10, '\0');
  bytes.resize(
      static_cast<std::size_t>(std::max<ssize_t>(::read(output_, bytes.data(), bytes.size()), 0)));
  return bytes;
}

bool Child::running() {
  int status = 0;
  if (status_ < 0 && ::waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_ < 0;
}

int Child::wait() {
  waitUntil([this] { return !running(); }, "the end of a process");
  return status_;
}

std::string readUpTo(const Child& child, const std::string& text) {
  std::string shown;
  while (shown.find(text) == std::string::npos) {
    const std::string more = child.read();
    if (more.empty()) throw std::runtime_error(shown.append("\nnever came to: ").append(text));
    shown += more;
  }
  return shown;
}

std::string readToEnd(const Child& child) {
  std::string output;
  for (std::string chunk = child.read(); !chunk.empty(); chunk = child.read()) output += chunk;
  return output;
}

std::string run(const std::vector<std::string>& argv, const Environment& more) {
  const Scratch scratch;
  Child child(argv, scratch / "errors", more);
  child.closeInput();
  std::string output = readToEnd(child);
  if (child.wait() != 0)
    throw std::runtime_error(argv[0] + " failed: " + readFile(scratch / "errors"));
  return output;
}

std::vector<RunningProcess> processesWith(const std::string& variable) {
  std::vector<RunningProcess> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const int pid = static_cast<int>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid == 0 || readFile(entry.path() / "environ").find(variable + '\0') == std::string::npos)
      continue;
    const std::string name = readFile(entry.path() / "comm");
    found.push_back({pid, name.substr(0, name.find('\n'))});
  }
  return found;
}

bool listensOnTcp(int pid) {
  const fs::path process = "/proc/" + std::to_string(pid);
  std::set<std::string> held;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(process / "fd", gone)) {
    held.insert(fs::read_symlink(entry, gone));
  }
  std::istringstream table(readFile(process / "net/tcp") + readFile(process / "net/tcp6"));
  for (std::string row; std::getline(table, row);) {
    std::istringstream line(row);
    std::array<std::string, 10> columns;
    for (std::string& column : columns) line >> column;
    const bool listening = columns[3] == "0A";
    if (listening && held.contains("socket:[" + columns[9] + "]")) return true;
  }
  return false;
}

}  // namespace cudap::test
