#pragma once

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

// The tests and the demo use these helpers for files and processes. They throw on failure.
namespace cudap::test {

namespace fs = std::filesystem;

/// Returns the time limit of every wait. Only a hang reaches it, since no test measures speed.
inline std::chrono::seconds waitTimeout() {
  return std::chrono::seconds(std::getenv("CUDAP_TEST_VIRTUAL_BOARD") != nullptr ? 240 : 45);
}

/// Reports that this machine lacks a tool or a permission.
class MissingTool : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string readFile(const fs::path& path);
/// Returns the sorted paths of everything under the folder, a line each.
std::string listingOf(const fs::path& folder);
void writeFile(const fs::path& path, const std::string& text, bool executable = false);
/// Returns the number of the first line that contains the text.
int lineWith(const fs::path& source, const std::string& text);

/// Polls the condition, and throws an error that names `what` at the time limit.
void waitUntil(const std::function<bool()>& condition, const std::string& what);

/// Creates a temporary folder, and removes it when the object is destroyed.
class Scratch {
 public:
  explicit Scratch(const fs::path& parent = "/tmp");
  Scratch(const Scratch&) = delete;
  ~Scratch();
  fs::path operator/(const fs::path& name) const { return path_ / name; }
  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

using Environment = std::map<std::string, std::string>;

/// A process with pipes for its input and output. It is killed with the object.
class Child {
 public:
  /// Standard error goes to `errorFile`.
  Child(const std::vector<std::string>& argv, const fs::path& errorFile,
        const Environment& more = {});
  Child(const Child&) = delete;
  ~Child();

  [[nodiscard]] int pid() const { return pid_; }
  void write(std::string_view bytes) const;
  void closeInput();
  void closeOutput();
  /// Returns the next chunk of output, or an empty string at its end.
  [[nodiscard]] std::string read() const;
  bool running();
  /// Waits for the process to end, and returns its exit status, or 128 plus the signal.
  int wait();

 private:
  int pid_ = 0;
  int input_ = -1;
  int output_ = -1;
  int status_ = -1;
};

/// Reads until `text` appears, and returns everything that was read.
std::string readUpTo(const Child& child, const std::string& text);
std::string readToEnd(const Child& child);

/// Returns the output, and throws unless the command succeeds.
std::string run(const std::vector<std::string>& argv, const Environment& more = {});

struct RunningProcess {
  int pid = 0;
  std::string name;
};
/// Returns the processes whose environment has this "NAME=VALUE", by which tests find their own.
std::vector<RunningProcess> processesWith(const std::string& variable);

/// Returns whether the process has a listening TCP socket.
bool listensOnTcp(int pid);

}  // namespace cudap::test
