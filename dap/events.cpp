#include "dap/events.hpp"

namespace cudap::dap {

void to_json(Json& json, const Stopped& stopped) {
  json = {{"reason", stopped.reason}, {"threadId", stopped.threadId}, {"allThreadsStopped", true}};
  setUnlessEmpty(json, "description", stopped.description);
  setUnlessEmpty(json, "text", stopped.description);
  if (!stopped.hitBreakpointIds.empty()) json["hitBreakpointIds"] = stopped.hitBreakpointIds;
}

void to_json(Json& json, const Continued& continued) {
  json = {{"threadId", continued.threadId}, {"allThreadsContinued", true}};
}

void to_json(Json& json, const Invalidated& /*invalidated*/) { json["areas"] = {"variables"}; }

void to_json(Json& json, const ProgressStart& start) {
  json = ProgressUpdate{start.requestId, start.message, start.percentage};
  json.update(
      {{"requestId", start.requestId}, {"title", start.title}, {"cancellable", start.cancellable}});
}

void to_json(Json& json, const ProgressUpdate& update) {
  json = ProgressEnd{update.requestId};
  setUnlessEmpty(json, "message", update.message);
  if (update.percentage) json["percentage"] = *update.percentage;
}

void to_json(Json& json, const ProgressEnd& end) {
  json["progressId"] = std::to_string(end.requestId);
}

void to_json(Json& json, const Exited& exited) { json["exitCode"] = exited.exitCode; }

void to_json(Json& json, const SourceLoaded& loaded) {
  json = {{"reason", "new"}, {"source", loaded.source}};
}

void to_json(Json& json, const ThreadChanged& changed) {
  json = {{"reason", changed.reason}, {"threadId", changed.threadId}};
}

void to_json(Json& json, const Output& output) {
  json = {{"category", output.category}, {"output", output.output}};
  if (output.source.path.empty()) return;
  json.update({{"source", output.source}, {"line", output.line}});
  if (output.column) json["column"] = *output.column;
}

void to_json(Json& json, const BreakpointChanged& changed) {
  json = {{"reason", changed.reason}, {"breakpoint", changed.breakpoint}};
}

void to_json(Json& json, const Prompt& prompt) {
  json = {{"id", prompt.id},
          {"kind", prompt.kind},
          {"message", prompt.message},
          {"secret", prompt.secret},
          {"retry", prompt.retry}};
  setUnlessEmpty(json, "account", prompt.account);
  setUnlessEmpty(json, "user", prompt.user);
  setUnlessEmpty(json, "host", prompt.host);
  if (!prompt.choices.empty()) json["choices"] = prompt.choices;
  if (prompt.port != 0) json["port"] = prompt.port;
}

}  // namespace cudap::dap
