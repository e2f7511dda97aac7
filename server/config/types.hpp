#pragma once

// These are the types that attributes have.
namespace cudap::config {

struct Type {
  /// The reference page shows this name.
  const char* name;
  /// Editors use this JSON Schema for completion and checks.
  const char* schema;
};

namespace types {

inline constexpr Type string{"string", R"({"type": "string"})"};
inline constexpr Type localPath{"local path", string.schema};
inline constexpr Type localPaths{"local path or array",
                                 R"({"type": ["string", "array"], "items": {"type": "string"}})"};
inline constexpr Type boardPath{"board path", string.schema};
inline constexpr Type boolean{"boolean", R"({"type": "boolean", "default": true})"};
inline constexpr Type words{
    "array or string",
    R"({"type": ["array", "string"], "items": {"type": ["string", "number", "boolean"]}, "default": []})"};
inline constexpr Type children{
    "boolean or array",
    R"({"type": ["boolean", "array", "string"], "items": {"type": "string"}, "default": true})"};
inline constexpr Type array{"array", R"({"type": "array"})"};
inline constexpr Type object{"object", R"({"type": "object"})"};
inline constexpr Type any{"any", "{}"};
inline constexpr Type environment{
    "object",
    R"({"type": "object", "additionalProperties": {"type": ["string", "number", "boolean", "null"]}})"};
inline constexpr Type pathMap{"object",
                              R"({"type": "object", "additionalProperties": {"type": "string"}})"};
inline constexpr Type stopSignal{"string", R"({"type": "string", "examples":
    ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGKILL"]})"};
inline constexpr Type localOrBoardPath{"local or board path", string.schema};
inline constexpr Type processId{"number or string", R"({"type": ["integer", "string"]})"};
inline constexpr Type console{
    "string", R"({"type": "string", "enum": ["internalConsole", "integratedTerminal"]})"};
inline constexpr Type side{"string", R"({"type": "string", "enum": ["board", "host"]})"};
inline constexpr Type apiErrors{"string",
                                R"({"type": "string", "enum": ["hide", "ignore", "stop"]})"};
inline constexpr Type build{"object", R"({"type": "object", "additionalProperties": false,
    "properties": {"sync": {"type": "string"}, "command": {"type": "string"},
      "exclude": {"type": ["array", "string"], "items": {"type": "string"}},
      "rebuildOn": {"type": ["array", "string"], "items": {"type": "string"}}},
    "default": {"sync": "${workspaceFolder}", "command": "make"}})"};
inline constexpr Type deploy{"array or object", R"({"type": ["array", "object", "string"],
    "items": {"type": "string"}, "additionalProperties": {"type": "string"}, "default": []})"};
inline constexpr Type container{"string or object",
                                R"({"type": ["string", "object"], "additionalProperties": false,
    "properties": {"name": {"type": "string"}, "command": {"type": ["string", "array"]}}})"};
inline constexpr Type seconds{"number", R"({"type": ["number", "string"], "minimum": 0})"};
inline constexpr Type reconnectSeconds{"number or object", R"({
  "type": ["number", "string", "object"], "additionalProperties": false,
  "properties": {"running": {"type": "number"}, "stopped": {"type": "number"}},
  "default": {"running": 60, "stopped": 1800}})"};
inline constexpr Type autoResume{"boolean or object", R"({
  "type": ["boolean", "object"], "additionalProperties": false,
  "properties": {
    "interruptAfterSeconds": {"type": "number"},
    "rules": {"type": "array", "items": {
      "type": "object", "additionalProperties": false,
      "properties": {"signal": {"type": "string"}, "function": {"type": "string"},
                     "library": {"type": "string"},
                     "action": {"enum": ["resume", "swallow", "stop"]}}}}}})"};

}  // namespace types
}  // namespace cudap::config
