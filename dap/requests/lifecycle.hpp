#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dap/requests/basics.hpp"

// These requests start and end a session, cancel other requests and answer prompts.
namespace cudap::dap {

struct Initialize {
  static constexpr const char* command = "initialize";
  using Body = Json;
  explicit Initialize(const Field& arguments);
  bool linesStartAt1;
  bool columnsStartAt1;
  bool supportsProgressReporting;
  bool supportsInvalidatedEvent;
  bool supportsRunInTerminalRequest;
  bool supportsStartDebuggingRequest;
  bool supportsAnsiStyling;
  std::string clientId;
};

struct WithConfiguration {
  explicit WithConfiguration(const Field& arguments) : configuration(arguments.json()) {}
  Json configuration;
};

struct Launch : WithConfiguration {
  static constexpr const char* command = "launch";
  using Body = Empty;
  using WithConfiguration::WithConfiguration;
};

struct Attach : WithConfiguration {
  static constexpr const char* command = "attach";
  using Body = Empty;
  using WithConfiguration::WithConfiguration;
};

struct Restart {
  static constexpr const char* command = "restart";
  using Body = Empty;
  explicit Restart(const Field& arguments);
  /// This is null if the editor sent no configuration.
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

struct Disconnect {
  static constexpr const char* command = "disconnect";
  using Body = Empty;
  explicit Disconnect(const Field& arguments);
  std::optional<bool> terminateDebuggee;
};

struct Cancel {
  static constexpr const char* command = "cancel";
  using Body = Empty;
  explicit Cancel(const Field& arguments);
  /// A `progressId` is read as a request id too, since cudap makes the two equal.
  std::int64_t requestId;
};

/// The reply to a Prompt event.
struct Answer {
  static constexpr const char* command = "cudap/answer";
  using Body = Empty;
  explicit Answer(const Field& arguments);
  int id;
  /// There is no answer if the user declined.
  std::optional<std::string> answer;
};

// cudap sends these two to the editor.

struct RunInTerminal {
  static constexpr const char* command = "runInTerminal";
  std::string title;
  std::string cwd;
  std::vector<std::string> args;
};
void to_json(Json& json, const RunInTerminal& request);

struct StartDebugging {
  static constexpr const char* command = "startDebugging";
  /// This has a "request" too.
  Json configuration;
};
void to_json(Json& json, const StartDebugging& request);

}  // namespace cudap::dap
