#include "dap/types.hpp"

#include <sstream>

#include "server/support/path.hpp"

namespace cudap::dap {

Source sourceOf(const Field& field) {
  const std::string path = field["path"].stringOrEmpty();
  const int reference = field["sourceReference"].count();
  return {reference != 0 ? path : HostPath(path).string(), reference};
}

std::string addressText(std::uint64_t address) {
  std::ostringstream text;
  text << "0x" << std::hex << address;
  return text.str();
}

void setUnlessEmpty(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

void to_json(Json& json, const Empty& /*empty*/) { json = Json::object(); }

void to_json(Json& json, const Thread& thread) {
  json = {{"id", thread.id}, {"name", thread.name}};
}

void to_json(Json& json, const Source& source) {
  json = {{"name", source.path.substr(source.path.rfind('/') + 1)},
          {"path", source.sourceReference != 0 ? source.path : HostPath(source.path).native()}};
  if (source.sourceReference != 0)
    json.update({{"sourceReference", source.sourceReference}, {"origin", "on the board"}});
}

void to_json(Json& json, const StackFrame& frame) {
  json = {{"id", frame.id}, {"name", frame.name}, {"line", frame.line}, {"column", frame.column}};
  json["instructionPointerReference"] = addressText(frame.address);
  if (!frame.source.path.empty()) json["source"] = frame.source;
  if (frame.subtle) json["presentationHint"] = "subtle";
}

void to_json(Json& json, const Scope& scope) {
  json = {{"name", scope.name},
          {"variablesReference", scope.variablesReference},
          {"expensive", scope.expensive}};
  setUnlessEmpty(json, "presentationHint", scope.presentationHint);
}

void to_json(Json& json, const Variable& variable) {
  json = {{"name", variable.name},
          {"value", variable.value},
          {"variablesReference", variable.variablesReference}};
  setUnlessEmpty(json, "type", variable.type);
  setUnlessEmpty(json, "evaluateName", variable.evaluateName);
  setUnlessEmpty(json, "memoryReference", variable.memoryReference);
  if (variable.indexedVariables) json["indexedVariables"] = *variable.indexedVariables;
  if (variable.namedVariables > 0) json["namedVariables"] = variable.namedVariables;
}

void to_json(Json& json, const Breakpoint& breakpoint) {
  json = {{"id", breakpoint.id}, {"verified", breakpoint.verified}};
  if (breakpoint.line) json["line"] = *breakpoint.line;
  if (!breakpoint.source.path.empty()) json["source"] = breakpoint.source;
  setUnlessEmpty(json, "message", breakpoint.message);
  setUnlessEmpty(json, "reason", breakpoint.reason);
}

}  // namespace cudap::dap
