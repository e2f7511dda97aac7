#include "dap/requests.hpp"

namespace cudap::dap {

ForThread::ForThread(const Field& arguments) : threadId(arguments["threadId"].integer()) {}

Step::Step(const Field& arguments)
    : ForThread(arguments),
      byInstruction(arguments["granularity"].stringOrEmpty() == "instruction") {}

Initialize::Initialize(const Field& arguments)
    : linesStartAt1(arguments["linesStartAt1"].boolean(true)),
      columnsStartAt1(arguments["columnsStartAt1"].boolean(true)) {
  if (arguments["pathFormat"].stringOrEmpty() == "uri") {
    throw DecodeError(R"("arguments.pathFormat" must be "path": cudap does not take URIs.)");
  }
}

Answer::Answer(const Field& arguments) : id(arguments["id"].integer()) {
  if (arguments["answer"].present()) answer = arguments["answer"].string();
}

SetBreakpoints::SetBreakpoints(const Field& arguments)
    : path(arguments["source"]["path"].stringOrEmpty()) {
  for (const Field& breakpoint : arguments["breakpoints"].elements()) {
    lines.push_back(breakpoint["line"].integer());
  }
  if (arguments["breakpoints"].present()) return;
  for (const Field& line : arguments["lines"].elements()) lines.push_back(line.integer());
}

SetExceptionBreakpoints::SetExceptionBreakpoints(const Field& arguments) {
  for (const Field& filter : arguments["filters"].elements()) filters.push_back(filter.string());
}

StackTrace::StackTrace(const Field& arguments)
    : ForThread(arguments),
      startFrame(arguments["startFrame"].count()),
      levels(arguments["levels"].count()) {}

Scopes::Scopes(const Field& arguments) : frameId(arguments["frameId"].integer()) {}

Variables::Variables(const Field& arguments)
    : variablesReference(arguments["variablesReference"].integer()),
      filter(arguments["filter"].stringOrEmpty()),
      start(arguments["start"].count()),
      count(arguments["count"].count()) {}

Evaluate::Evaluate(const Field& arguments)
    : expression(arguments["expression"].string()),
      frameId(arguments["frameId"].optionalInteger()),
      context(arguments["context"].stringOrEmpty()) {}

void to_json(Json& json, const Initialize::Body& body) {
  for (const std::string& capability : body.capabilities) json[capability] = true;
}

void to_json(Json& json, const SetBreakpoints::Body& body) {
  json["breakpoints"] = body.breakpoints;
}

void to_json(Json& json, const Continue::Body& body) {
  json["allThreadsContinued"] = body.allThreadsContinued;
}

void to_json(Json& json, const Threads::Body& body) { json["threads"] = body.threads; }

void to_json(Json& json, const StackTrace::Body& body) {
  json["stackFrames"] = body.stackFrames;
  if (body.totalFrames) json["totalFrames"] = *body.totalFrames;
}

void to_json(Json& json, const Scopes::Body& body) { json["scopes"] = body.scopes; }

void to_json(Json& json, const Variables::Body& body) { json["variables"] = body.variables; }

void to_json(Json& json, const Evaluate::Body& body) {
  json = body.result;
  json.erase("name");
  json.erase("value");
  json["result"] = body.result.value;
}

}  // namespace cudap::dap
