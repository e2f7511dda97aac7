#include "dap/events.hpp"

namespace cudap::dap {

void to_json(Json& json, const Stopped& stopped) {
  json = {{"reason", stopped.reason}, {"threadId", stopped.threadId}, {"allThreadsStopped", true}};
  setUnlessEmpty(json, "description", stopped.description);
  setUnlessEmpty(json, "text", stopped.description);
  if (!stopped.hitBreakpointIds.empty()) json["hitBreakpointIds"] = stopped.hitBreakpointIds;
}

void to_json(Json& json, const Exited& exited) { json["exitCode"] = exited.exitCode; }

void to_json(Json& json, const ThreadChanged& changed) {
  json = {{"reason", changed.reason}, {"threadId", changed.threadId}};
}

void to_json(Json& json, const Output& output) {
  json = {{"category", output.category}, {"output", output.output}};
}

void to_json(Json& json, const BreakpointChanged& changed) {
  json = {{"reason", "changed"}, {"breakpoint", changed.breakpoint}};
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
  if (prompt.port != 0) json["port"] = prompt.port;
}

}  // namespace cudap::dap
