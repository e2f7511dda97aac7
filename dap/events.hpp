#pragma once

#include <string>
#include <vector>

#include "dap/types.hpp"

namespace cudap::dap {

struct Initialized : Empty {
  static constexpr const char* event = "initialized";
};

struct Terminated : Empty {
  static constexpr const char* event = "terminated";
};

/// The event always says `allThreadsStopped`.
struct Stopped {
  static constexpr const char* event = "stopped";
  std::string reason;
  int threadId = 0;
  std::string description;
  std::vector<int> hitBreakpointIds;
};

struct Continued {
  static constexpr const char* event = "continued";
  int threadId = 0;
};

/// The variables that the editor shows are out of date.
struct Invalidated {
  static constexpr const char* event = "invalidated";
};

struct ProgressStart {
  static constexpr const char* event = "progressStart";
  /// The request's id is also the `progressId`.
  std::int64_t requestId = 0;
  std::string title;
  bool cancellable = false;
  std::string message;
  std::optional<int> percentage;
};

struct ProgressUpdate {
  static constexpr const char* event = "progressUpdate";
  std::int64_t requestId = 0;
  std::string message;
  std::optional<int> percentage;
};

struct ProgressEnd {
  static constexpr const char* event = "progressEnd";
  std::int64_t requestId = 0;
};

struct Exited {
  static constexpr const char* event = "exited";
  int exitCode = 0;
};

struct SourceLoaded {
  static constexpr const char* event = "loadedSource";
  Source source;
};
void to_json(Json& json, const SourceLoaded& loaded);

struct ThreadChanged {
  static constexpr const char* event = "thread";
  std::string reason;
  int threadId = 0;
};

struct Output {
  static constexpr const char* event = "output";
  std::string category;
  std::string output;
  /// The position is sent only if the source has a path.
  Source source = {};
  int line = 0;
  std::optional<int> column = {};
};

struct BreakpointChanged {
  static constexpr const char* event = "breakpoint";
  /// The reason is "new", "changed" or "removed".
  std::string reason;
  Breakpoint breakpoint;
};

/// A question for the user, sent only to a client that opted in. Its reply is an Answer request.
struct Prompt {
  static constexpr const char* event = "cudap/prompt";
  int id = 0;
  std::string kind;
  std::string message;
  bool secret = false;
  bool retry = false;
  std::string account;
  std::string user;
  std::string host;
  int port = 0;
  std::vector<std::string> choices;
};

void to_json(Json& json, const Stopped& stopped);
void to_json(Json& json, const Continued& continued);
void to_json(Json& json, const Invalidated& invalidated);
void to_json(Json& json, const ProgressStart& start);
void to_json(Json& json, const ProgressUpdate& update);
void to_json(Json& json, const ProgressEnd& end);
void to_json(Json& json, const Exited& exited);
void to_json(Json& json, const ThreadChanged& changed);
void to_json(Json& json, const Output& output);
void to_json(Json& json, const BreakpointChanged& changed);
void to_json(Json& json, const Prompt& prompt);

}  // namespace cudap::dap
