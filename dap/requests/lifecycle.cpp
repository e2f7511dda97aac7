#include "dap/requests/lifecycle.hpp"

namespace cudap::dap {

Initialize::Initialize(const Field& arguments)
    : linesStartAt1(arguments["linesStartAt1"].boolean(true)),
      columnsStartAt1(arguments["columnsStartAt1"].boolean(true)),
      supportsProgressReporting(arguments["supportsProgressReporting"].boolean(false)),
      supportsInvalidatedEvent(arguments["supportsInvalidatedEvent"].boolean(false)),
      supportsRunInTerminalRequest(arguments["supportsRunInTerminalRequest"].boolean(false)),
      supportsStartDebuggingRequest(arguments["supportsStartDebuggingRequest"].boolean(false)),
      supportsAnsiStyling(arguments["supportsANSIStyling"].boolean(false)),
      clientId(arguments["clientID"].stringOrEmpty()) {
  if (arguments["pathFormat"].stringOrEmpty() == "uri") {
    arguments["pathFormat"].refuse(R"(must be "path": cudap does not take URIs)");
  }
}

Restart::Restart(const Field& arguments) : configuration(arguments["arguments"].json()) {}

Disconnect::Disconnect(const Field& arguments) {
  // No argument may make this request fail, since the editor would then be left with a session.
  const Json& json = arguments.json();
  const auto given = json.find("terminateDebuggee");
  if (given != json.end() && given->is_boolean()) terminateDebuggee = given->get<bool>();
}

Cancel::Cancel(const Field& arguments) : requestId(arguments["requestId"].offset()) {
  if (requestId == 0)
    requestId = std::strtoll(arguments["progressId"].stringOrEmpty().c_str(), nullptr, 10);
}

Answer::Answer(const Field& arguments) : id(arguments["id"].integer()) {
  const Field given = arguments["answer"];
  if (given.present()) answer = given.string();
}

void to_json(Json& json, const RunInTerminal& request) {
  json = {{"kind", "integrated"},
          {"title", request.title},
          {"cwd", request.cwd},
          {"args", request.args}};
}

void to_json(Json& json, const StartDebugging& request) {
  json = {{"request", request.configuration["request"]}, {"configuration", request.configuration}};
}

}  // namespace cudap::dap
