#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "dap/framing.hpp"
#include "support/system.hpp"

namespace cudap::test {

using Json = nlohmann::json;

struct Frame {
  int id = 0;
  std::string name;
  std::string path;
  int line = 0;
};

struct Stop {
  std::string reason;
  int thread = 0;
  std::string description;
  std::vector<int> breakpoints;
  Frame top;
};

struct Variable {
  std::string name;
  std::string value;
  std::string type;
  int reference = 0;
  int length = 0;
  std::string expression;
  std::string memory;
};

struct Variables : std::vector<Variable> {
  [[nodiscard]] Variable named(const std::string& name) const;
};

struct Breakpoint {
  int id = 0;
  bool verified = false;
  int line = 0;
  std::string message;
};
void from_json(const Json& json, Breakpoint& breakpoint);

/// A DAP client that stands in for an editor. It starts the real binary, and throws on anything
/// that it did not expect: a message against the schema, a second response, a failure, silence.
class Client {
 public:
  explicit Client(const Environment& environment = {});
  /// Starts another adapter for the benchmarks. Its messages are not checked against the schema.
  Client(const std::vector<std::string>& adapter, std::chrono::seconds longestWait);
  /// Starts cudap with `command`, instead of running the built binary directly.
  Client(const std::vector<std::string>& command, const Environment& environment);

  /// Sends a request, and returns its seq. Null arguments are left out.
  int send(const std::string& command, const Json& arguments = nullptr);
  /// Sends the bytes unchanged. `seqs` are the requests in them that must be answered.
  void sendRaw(const std::string& bytes, const std::set<int>& seqs = {});
  Json response(int seq);
  /// Waits until every request has a response.
  void awaitResponses();
  /// Sends a request that must succeed, and returns the body of its response.
  Json request(const std::string& command, const Json& arguments = nullptr);
  /// Returns the error text of a request that must fail.
  std::string failureOf(int seq);
  std::string expectError(const std::string& command, const Json& arguments = nullptr) {
    return failureOf(send(command, arguments));
  }

  /// Answers a request from cudap. `event` returns such a request whole, given its command's name.
  void respond(const Json& request, bool success);

  /// Takes the oldest event with that name, waiting for one if necessary, and returns its body.
  /// Of the output events, only those with a source can be taken.
  Json event(const std::string& name);
  /// Returns how many events with that name have arrived and not been taken.
  [[nodiscard]] std::size_t pendingEvents(const std::string& name) { return events_[name].size(); }
  /// Returns all the output of that category so far. The console's line with the exit code, which
  /// ends each run, is kept apart as "exit".
  [[nodiscard]] std::string output(const std::string& category = "stdout") {
    return output_[category];
  }
  void awaitOutput(const std::string& text, const std::string& category = "stdout");
  [[nodiscard]] std::size_t outputSize() { return output_["stdout"].size(); }
  void receiveUntil(const std::function<bool()>& done, const std::string& what);
  /// Returns each message's event or command name, in order. Responses are in parentheses.
  [[nodiscard]] const std::vector<std::string>& history() const { return history_; }

  Json initialize();
  /// `initialize` declares these capabilities.
  Json capabilities = Json::object();
  /// If set, this runs instead of `configurationDone` when a restart sends another `initialized`.
  std::function<void()> reconfigure;
  /// Sends `initialize`, then `launch` or `attach`, and waits for the `initialized` event.
  void launch(const Json& configuration);
  std::vector<Breakpoint> setBreakpoints(const fs::path& source, const std::vector<int>& lines);
  /// Sends a request that sets breakpoints. `breakpoints` have the form that the request takes.
  std::vector<Breakpoint> set(const std::string& command, const std::vector<Json>& breakpoints,
                              const Json& source = nullptr);
  Stop awaitStop();
  /// Sends a request such as "next" for the thread that stopped last, and returns the next stop.
  Stop resume(const std::string& command, const std::string& granularity = "line");
  /// Waits for `terminated`, and returns the program's exit code.
  int awaitExit();
  /// Continues, and returns the exit code.
  int continueToExit();

  std::vector<Frame> stack(int thread, int start = 0, int levels = 0);
  int scope(const Frame& frame, const std::string& name = "Locals");
  Variables locals(const Frame& frame) { return children(scope(frame)); }
  Variables children(int reference, const Json& more = Json::object());
  Variable evaluate(const std::string& expression, const std::string& context = "watch",
                    std::optional<int> frameId = std::nullopt);

  /// Runs a gdb command in the console, and returns its output.
  std::string gdb(const std::string& command) { return evaluate("-exec " + command, "repl").value; }

  [[nodiscard]] bool hasDisconnected() const { return disconnecting_; }
  Child& process() { return process_; }
  [[nodiscard]] std::string errors() const { return readFile(scratch_ / "errors"); }
  /// Reads to the end and returns cudap's exit status. Throws if a request went unanswered.
  int awaitEnd();

 private:
  /// Reads one message. Returns false at the end of cudap's output.
  bool receive();

  Scratch scratch_;
  Child process_;
  bool strict_ = true;
  bool disconnecting_ = false;
  std::chrono::seconds waitTimeout_ = waitTimeout();
  dap::Framer framer_;
  int lastSeq_ = 0;
  int lastSeqHeard_ = 0;
  int thread_ = 0;
  std::set<int> unanswered_;
  std::map<int, Json> responses_;
  std::map<std::string, std::deque<Json>> events_;
  std::map<std::string, std::string> output_;
  std::vector<std::string> history_;
};

}  // namespace cudap::test
