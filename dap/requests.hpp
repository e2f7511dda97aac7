#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dap/field.hpp"
#include "dap/types.hpp"

// Each request names its command and its response's body, and decodes itself from its arguments.
namespace cudap::dap {

struct WithoutArguments {
  explicit WithoutArguments(const Field& /*arguments*/) {}
};

struct ForThread {
  explicit ForThread(const Field& arguments);
  int threadId;
};

struct Step : ForThread {
  explicit Step(const Field& arguments);
  bool byInstruction;
};

struct Initialize {
  static constexpr const char* command = "initialize";
  struct Body {
    /// The names of those that are true.
    std::vector<std::string> capabilities;
  };
  explicit Initialize(const Field& arguments);
  bool linesStartAt1;
  bool columnsStartAt1;
};

struct Launch {
  static constexpr const char* command = "launch";
  using Body = Empty;
  explicit Launch(const Field& arguments) : configuration(arguments.json()) {}
  Json configuration;
};

struct ConfigurationDone : WithoutArguments {
  static constexpr const char* command = "configurationDone";
  using Body = Empty;
  using WithoutArguments::WithoutArguments;
};

struct Terminate : WithoutArguments {
  static constexpr const char* command = "terminate";
  using Body = Empty;
  using WithoutArguments::WithoutArguments;
};

struct Disconnect : WithoutArguments {
  static constexpr const char* command = "disconnect";
  using Body = Empty;
  using WithoutArguments::WithoutArguments;
};

/// The reply to a Prompt event.
struct Answer {
  static constexpr const char* command = "cudap/answer";
  using Body = Empty;
  explicit Answer(const Field& arguments);
  int id;
  /// Absent if the user declined.
  std::optional<std::string> answer;
};

struct SetBreakpoints {
  static constexpr const char* command = "setBreakpoints";
  struct Body {
    std::vector<Breakpoint> breakpoints;
  };
  explicit SetBreakpoints(const Field& arguments);
  std::string path;
  std::vector<int> lines;
};

struct SetExceptionBreakpoints {
  static constexpr const char* command = "setExceptionBreakpoints";
  using Body = Empty;
  explicit SetExceptionBreakpoints(const Field& arguments);
  std::vector<std::string> filters;
};

struct Continue : WithoutArguments {
  static constexpr const char* command = "continue";
  struct Body {
    bool allThreadsContinued = true;
  };
  using WithoutArguments::WithoutArguments;
};

struct Next : Step {
  static constexpr const char* command = "next";
  using Body = Empty;
  using Step::Step;
};

struct StepIn : Step {
  static constexpr const char* command = "stepIn";
  using Body = Empty;
  using Step::Step;
};

struct StepOut : Step {
  static constexpr const char* command = "stepOut";
  using Body = Empty;
  using Step::Step;
};

struct Pause : WithoutArguments {
  static constexpr const char* command = "pause";
  using Body = Empty;
  using WithoutArguments::WithoutArguments;
};

struct Threads : WithoutArguments {
  static constexpr const char* command = "threads";
  struct Body {
    std::vector<Thread> threads;
  };
  using WithoutArguments::WithoutArguments;
};

struct StackTrace : ForThread {
  static constexpr const char* command = "stackTrace";
  struct Body {
    std::vector<StackFrame> stackFrames;
    std::optional<int> totalFrames;
  };
  explicit StackTrace(const Field& arguments);
  int startFrame;
  /// 0 for all.
  int levels;
};

struct Scopes {
  static constexpr const char* command = "scopes";
  struct Body {
    std::vector<Scope> scopes;
  };
  explicit Scopes(const Field& arguments);
  int frameId;
};

struct Variables {
  static constexpr const char* command = "variables";
  struct Body {
    std::vector<Variable> variables;
  };
  explicit Variables(const Field& arguments);
  int variablesReference;
  /// "indexed", "named" or empty.
  std::string filter;
  int start;
  /// 0 for all.
  int count;
};

struct Evaluate {
  static constexpr const char* command = "evaluate";
  struct Body {
    Variable result;
  };
  explicit Evaluate(const Field& arguments);
  std::string expression;
  std::optional<int> frameId;
  std::string context;
};

void to_json(Json& json, const Initialize::Body& body);
void to_json(Json& json, const SetBreakpoints::Body& body);
void to_json(Json& json, const Continue::Body& body);
void to_json(Json& json, const Threads::Body& body);
void to_json(Json& json, const StackTrace::Body& body);
void to_json(Json& json, const Scopes::Body& body);
void to_json(Json& json, const Variables::Body& body);
void to_json(Json& json, const Evaluate::Body& body);

}  // namespace cudap::dap
