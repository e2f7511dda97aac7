#include "dap/types.hpp"

namespace cudap::dap {
namespace {

void setSource(Json& json, const std::string& path) {
  if (!path.empty()) json["source"] = {{"name", path.substr(path.rfind('/') + 1)}, {"path", path}};
}

}  // namespace

void setUnlessEmpty(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

void to_json(Json& json, const Empty& /*empty*/) { json = Json::object(); }

void to_json(Json& json, const Thread& thread) {
  json = {{"id", thread.id}, {"name", thread.name}};
}

void to_json(Json& json, const StackFrame& frame) {
  json = {{"id", frame.id}, {"name", frame.name}, {"line", frame.line}, {"column", frame.column}};
  setSource(json, frame.path);
  if (frame.path.empty()) json["presentationHint"] = "subtle";
}

void to_json(Json& json, const Scope& scope) {
  json = {
      {"name", scope.name}, {"variablesReference", scope.variablesReference}, {"expensive", false}};
  setUnlessEmpty(json, "presentationHint", scope.presentationHint);
}

void to_json(Json& json, const Variable& variable) {
  json = {{"name", variable.name},
          {"value", variable.value},
          {"variablesReference", variable.variablesReference}};
  setUnlessEmpty(json, "type", variable.type);
  if (variable.indexedVariables) json["indexedVariables"] = *variable.indexedVariables;
}

void to_json(Json& json, const Breakpoint& breakpoint) {
  json = {{"id", breakpoint.id}, {"verified", breakpoint.verified}};
  if (breakpoint.line >= 0) json["line"] = breakpoint.line;
  setSource(json, breakpoint.path);
  setUnlessEmpty(json, "message", breakpoint.message);
  setUnlessEmpty(json, "reason", breakpoint.reason);
}

}  // namespace cudap::dap
