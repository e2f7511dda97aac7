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

/// All threads stop together.
struct Stopped {
  static constexpr const char* event = "stopped";
  std::string reason;
  int threadId = 0;
  std::string description;
  std::vector<int> hitBreakpointIds;
};

struct Exited {
  static constexpr const char* event = "exited";
  int exitCode = 0;
};

struct ThreadChanged {
  static constexpr const char* event = "thread";
  std::string reason;
  int threadId = 0;
};

struct Output {
  static constexpr const char* event = "output";
  std::string category;
  std::string output;
};

struct BreakpointChanged {
  static constexpr const char* event = "breakpoint";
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
};

void to_json(Json& json, const Stopped& stopped);
void to_json(Json& json, const Exited& exited);
void to_json(Json& json, const ThreadChanged& changed);
void to_json(Json& json, const Output& output);
void to_json(Json& json, const BreakpointChanged& changed);
void to_json(Json& json, const Prompt& prompt);

}  // namespace cudap::dap
