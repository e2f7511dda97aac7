#pragma once

#include <optional>
#include <string>

#include "dap/envelope.hpp"

// What responses and events are made of. Empty strings and absent numbers are left out of the JSON.
namespace cudap::dap {

/// The body of a message that has nothing to say.
struct Empty {};

struct Thread {
  int id = 0;
  std::string name;
};

struct StackFrame {
  int id = 0;
  std::string name;
  /// Empty for a frame without source.
  std::string path;
  int line = 0;
  int column = 0;
};

struct Scope {
  std::string name;
  std::string presentationHint;
  int variablesReference = 0;
};

struct Variable {
  std::string name;
  std::string value;
  std::string type;
  int variablesReference = 0;
  std::optional<int> indexedVariables;
};

struct Breakpoint {
  int id = 0;
  bool verified = false;
  int line = 0;
  std::string path;
  std::string message;
  /// "pending" or "failed".
  std::string reason;
};

void to_json(Json& json, const Empty& empty);
void to_json(Json& json, const Thread& thread);
void to_json(Json& json, const StackFrame& frame);
void to_json(Json& json, const Scope& scope);
void to_json(Json& json, const Variable& variable);
void to_json(Json& json, const Breakpoint& breakpoint);

void setUnlessEmpty(Json& json, const char* key, const std::string& text);

}  // namespace cudap::dap
