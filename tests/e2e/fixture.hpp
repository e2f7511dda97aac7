#pragma once

#include <functional>
#include <optional>
#include <string>

#include <doctest/doctest.h>

#include "support/board.hpp"
#include "support/client.hpp"
#include "support/random.hpp"
#include "support/relay.hpp"

namespace cudap::test {

/// Selects which debugger runs, and on which machine.
enum class Setup {
  CudaGdb,        // cuda-gdb on the board, found by cudap: the default
  CudaGdbServer,  // cuda-gdb with cuda-gdbserver on the board
  PlainGdb,       // gdb with gdbserver on the board
  OnHost,         // cuda-gdb on this machine, with cuda-gdbserver on the board
  Local,          // gdb on this machine
};

/// Holds the board and the client of one test.
class Rig {
 public:
  explicit Rig(Setup chosen, BoardOptions options = {}, const Environment& environment = {});

  /// Returns a launch configuration for one of tests/programs, overridden by the attributes in
  /// `more`.
  [[nodiscard]] Json configuration(const std::string& program,
                                   const Json& more = Json::object()) const;
  /// Returns the attribute that makes a configuration connect through the relay.
  [[nodiscard]] Json through(const Relay& relay) const;
  [[nodiscard]] Environment clientEnvironment(Environment more = {}) const;

  /// These return the paths of the debugger and its server on the board.
  [[nodiscard]] fs::path debugger() const;
  [[nodiscard]] fs::path server() const { return debugger() += "server"; }

  /// Launches, sets a breakpoint on each line with such a mark, and lets the program run.
  void start(const std::string& source, const std::vector<std::string>& marks,
             const Json& more = Json::object());
  /// Launches with a breakpoint on the marked line, and returns the stop there.
  Stop runTo(const std::string& source, const std::string& mark, const Json& more = Json::object());

  /// Starts one of tests/programs on the board by itself, and waits for it to print.
  [[nodiscard]] std::unique_ptr<Child> startWithoutDebugger(
      const std::string& program, const std::string& arguments,
      const std::string& firstWords = "ready") const;
  /// Returns an attach configuration, overridden by the attributes in `more`.
  [[nodiscard]] Json attaching(const Json& more) const;

  /// Returns the pid of the board's process with that name. Throws unless there is exactly one.
  [[nodiscard]] int pidOf(const std::string& name) const;
  void awaitCleanBoard() const;
  /// Disconnects, and checks that cudap ends well and leaves nothing behind.
  void finish();

  Setup setup;
  Board board;
  Client client;
};

fs::path programSource(const std::string& name);
/// Returns the number of the line with the mark, such as "@first", in one of tests/programs.
int lineOf(const std::string& source, const std::string& mark);

/// Returns a source breakpoint on the marked line, with the fields of `more` added.
Json onLine(const std::string& source, const std::string& mark, Json more = Json::object());
/// Replaces the breakpoints of one of tests/programs.
inline std::vector<Breakpoint> setLines(Client& client, const std::vector<Json>& lines,
                                        const std::string& source = "rich.cpp") {
  return client.set("setBreakpoints", lines, {{"path", programSource(source)}});
}
/// Builds a copy of one of tests/programs as `source`, and returns the program.
fs::path build(const std::string& original, const fs::path& source,
               const std::vector<std::string>& flags = {});

/// Builds a source file that already exists, and returns the program.
fs::path compile(const fs::path& source, const std::vector<std::string>& flags = {});

/// Records that the current test was skipped. It is in main.cpp, which sets the exit status.
void reportSkip(const std::string& reason);
/// Runs a test, or skips it visibly if it lacks a tool. Under CI=true that is a failure.
void runOrSkip(const std::function<void()>& test);
void withRig(Setup setup, void (*test)(Rig&, Client&));
/// Skips the test visibly if `condition` holds. It is for reasons that no tool could remove, so it
/// does not fail even in CI.
void skipIf(bool condition, const std::string& reason);
void needCudaGdb();
void needModernLibssh2();
/// Skips unless the test runs as root, which `BoardOptions::sudoers` needs.
void needTwoAccounts();
/// Returns whether `./dev test matrix` chose the debugger in that .tools folder, such as "gdb-8.3".
bool debuggerIs(const std::string& name);

/// Returns the console lines which report that the program was resumed after a stop.
std::string resumesIn(Client& client);
/// Returns the private folder of the process's run, found from CUDAP_RUN in its environment.
std::optional<fs::path> runFolderOf(int pid);

std::size_t occurrences(const std::string& text, const std::string& part);
/// Checks that cudap has written the log, and that the secret is not in it.
void checkLogLacks(const fs::path& log, const std::string& secret);
void checkHas(const std::string& text, const std::string& part, const char* file, int line);

}  // namespace cudap::test

#define CUDAP_RIG_CASE(name, setup, body) \
  TEST_CASE(name) { withRig(Setup::setup, body); }
#define CUDAP_RIG_BODY(body) \
  static void body([[maybe_unused]] Rig& rig, [[maybe_unused]] Client& client)

#define CUDAP_TEST_ON(setup, name, body) \
  CUDAP_RIG_BODY(body);                  \
  CUDAP_RIG_CASE(name, setup, body)      \
  CUDAP_RIG_BODY(body)

#define CUDAP_TEST_EVERYWHERE(name, body)                       \
  CUDAP_RIG_BODY(body);                                         \
  CUDAP_RIG_CASE(name " - cuda-gdb", CudaGdb, body)             \
  CUDAP_RIG_CASE(name " - gdb", PlainGdb, body)                 \
  CUDAP_RIG_CASE(name " - cuda-gdbserver", CudaGdbServer, body) \
  CUDAP_RIG_CASE(name " - on the host", OnHost, body)           \
  CUDAP_RIG_CASE(name " - no board", Local, body)               \
  CUDAP_RIG_BODY(body)

#define CUDAP_TEST_ON_BOARD_AND_HOST(name, body)      \
  CUDAP_RIG_BODY(body);                               \
  CUDAP_RIG_CASE(name " - cuda-gdb", CudaGdb, body)   \
  CUDAP_RIG_CASE(name " - on the host", OnHost, body) \
  CUDAP_RIG_BODY(body)

#define CUDAP_TEST_CUSTOM_SETUP(name, body) \
  static void body();                       \
  TEST_CASE(name) { runOrSkip(body); }      \
  static void body()

/// These give their body `rig` and `client`, and end with `rig.finish()`.
#define TEST_ON(setup, name) CUDAP_TEST_ON(setup, name, DOCTEST_ANONYMOUS(body))
#define TEST_EVERYWHERE(name) CUDAP_TEST_EVERYWHERE(name, DOCTEST_ANONYMOUS(body))
#define TEST_ON_BOARD_AND_HOST(name) CUDAP_TEST_ON_BOARD_AND_HOST(name, DOCTEST_ANONYMOUS(body))
/// This macro is for a test that makes its own rig.
#define TEST_CUSTOM_SETUP(name) CUDAP_TEST_CUSTOM_SETUP(name, DOCTEST_ANONYMOUS(body))

#define CHECK_HAS(text, part) checkHas(text, part, __FILE__, __LINE__)
