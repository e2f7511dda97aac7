#include "support/client.hpp"

#include <algorithm>

#include "support/board.hpp"
#include "support/schema.hpp"

namespace cudap::test {
namespace {

Variable variableOf(const Json& json, const char* valueKey) {
  return {json.value("name", ""),
          json.at(valueKey),
          json.value("type", ""),
          json.at("variablesReference"),
          json.value("indexedVariables", 0),
          json.value("evaluateName", ""),
          json.value("memoryReference", "")};
}

}  // namespace

Variable Variables::named(const std::string& name) const {
  const auto found = std::ranges::find(*this, name, &Variable::name);
  if (found == end()) throw std::runtime_error("no variable " + name);
  return *found;
}

void from_json(const Json& json, Breakpoint& breakpoint) {
  breakpoint = {json.at("id"), json.at("verified"), json.value("line", 0),
                json.value("message", "")};
}

Client::Client(const Environment& environment) : Client({cudapPath()}, environment) {}

Client::Client(const std::vector<std::string>& command, const Environment& environment)
    : process_(command, scratch_ / "errors", environment) {}

Client::Client(const std::vector<std::string>& adapter, std::chrono::seconds longestWait)
    : process_(adapter, scratch_ / "errors"), strict_(false), waitTimeout_(longestWait) {}

int Client::send(const std::string& command, const Json& arguments) {
  disconnecting_ = disconnecting_ || command == "disconnect";
  Json message = {{"seq", ++lastSeq_}, {"type", "request"}, {"command", command}};
  if (!arguments.is_null()) message["arguments"] = arguments;
  sendRaw(dap::frame(message.dump()), {lastSeq_});
  return lastSeq_;
}

void Client::sendRaw(const std::string& bytes, const std::set<int>& seqs) {
  unanswered_.insert(seqs.begin(), seqs.end());
  process_.write(bytes);
}

bool Client::receive() {
  std::optional<std::string> body;
  while (!(body = framer_.next())) {
    const std::string chunk = process_.read();
    if (chunk.empty()) return false;
    framer_.feed(chunk);
  }
  const Json message = Json::parse(*body);
  if (strict_) checkAgainstSchema(message);
  if (strict_ && message.at("seq") != ++lastSeqHeard_)
    throw std::runtime_error("out of sequence: " + *body);

  if (message.at("type") == "response") {
    const int seq = message.at("request_seq");
    if (unanswered_.erase(seq) == 0) throw std::runtime_error("a response too many: " + *body);
    responses_[seq] = message;
    history_.push_back("(" + message.at("command").get<std::string>() + ")");
    return true;
  }
  if (message.at("type") == "request") {
    events_[message.at("command")].push_back(message);
    return true;
  }
  const Json event = strict_ ? message.at("body") : message.value("body", Json::object());
  history_.push_back(message.at("event"));
  if (history_.back() == "output") {
    const std::string text = event.at("output");
    const bool isExit =
        event.at("category") == "console" && text.starts_with("The program exited with code");
    output_[isExit ? "exit" : event.at("category")] += text;
    if (event.contains("source")) events_["output"].push_back(event);
  } else if (history_.back() == "initialized" && std::ranges::count(history_, "initialized") > 1) {
    if (reconfigure) reconfigure();
    if (!reconfigure && !disconnecting_) send("configurationDone");
  } else {
    events_[history_.back()].push_back(event);
  }
  return true;
}

void Client::receiveUntil(const std::function<bool()>& done, const std::string& what) {
  const auto deadline = std::chrono::steady_clock::now() + waitTimeout_;
  try {
    while (!done()) {
      if (!receive()) throw std::runtime_error("cudap ended");
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it never came");
    }
  } catch (const std::exception& error) {
    throw std::runtime_error("waiting for " + what + ": " + error.what() + "\n" +
                             output("console") + output("stderr") + errors());
  }
}

Json Client::response(int seq) {
  receiveUntil([&] { return responses_.contains(seq); }, "response " + std::to_string(seq));
  return responses_.at(seq);
}

void Client::awaitResponses() {
  receiveUntil([this] { return unanswered_.empty(); }, "a response to each request");
}

Json Client::request(const std::string& command, const Json& arguments) {
  const Json answer = response(send(command, arguments));
  if (answer.at("success") == true) return answer.value("body", Json());
  throw std::runtime_error(command + " failed: " + answer.at("message").get<std::string>());
}

std::string Client::failureOf(int seq) {
  const Json answer = response(seq);
  if (answer.at("success") == true)
    throw std::runtime_error("should have failed: " + answer.dump());
  return answer.at("body").at("error").at("format");
}

void Client::respond(const Json& request, bool success) {
  const Json message = {{"seq", ++lastSeq_},
                        {"type", "response"},
                        {"request_seq", request.at("seq")},
                        {"command", request.at("command")},
                        {"success", success},
                        {"message", "no terminals today"}};
  sendRaw(dap::frame(message.dump()));
}

Json Client::event(const std::string& name) {
  std::deque<Json>& queue = events_[name];
  receiveUntil([&] { return !queue.empty(); }, "the event " + name);
  Json body = std::move(queue.front());
  queue.pop_front();
  return body;
}

void Client::awaitOutput(const std::string& text, const std::string& category) {
  receiveUntil([&] { return output_[category].find(text) != std::string::npos; },
               "the output " + text);
}

Json Client::initialize() {
  capabilities["adapterID"] = "cudap";
  return request("initialize", capabilities);
}

void Client::launch(const Json& configuration) {
  initialize();
  request(configuration.value("request", "launch"), configuration);
  event("initialized");
}

std::vector<Breakpoint> Client::setBreakpoints(const fs::path& source,
                                               const std::vector<int>& lines) {
  std::vector<Json> breakpoints;
  breakpoints.reserve(lines.size());
  for (const int line : lines) breakpoints.push_back({{"line", line}});
  return set("setBreakpoints", breakpoints, {{"path", source}});
}

std::vector<Breakpoint> Client::set(const std::string& command,
                                    const std::vector<Json>& breakpoints, const Json& source) {
  return request(command, {{"source", source}, {"breakpoints", breakpoints}}).at("breakpoints");
}

Stop Client::awaitStop() {
  receiveUntil([this] { return pendingEvents("stopped") + pendingEvents("terminated") > 0; },
               "a stop");
  if (pendingEvents("stopped") == 0) {
    throw std::runtime_error("the run ended with no stop\n" + output() + output("console") +
                             output("stderr"));
  }
  const Json stopped = event("stopped");
  thread_ = stopped.at("threadId");
  return {stopped.at("reason"), thread_, stopped.value("description", ""),
          stopped.value("hitBreakpointIds", std::vector<int>()), stack(thread_, 0, 1).at(0)};
}

Stop Client::resume(const std::string& command, const std::string& granularity) {
  request(command, {{"threadId", thread_}, {"granularity", granularity}});
  return awaitStop();
}

int Client::awaitExit() {
  event("terminated");
  if (pendingEvents("exited") == 0)
    throw std::runtime_error("the program did not exit: " + output("stderr"));
  return event("exited").at("exitCode");
}

int Client::continueToExit() {
  request("continue", {{"threadId", 1}});
  return awaitExit();
}

std::vector<Frame> Client::stack(int thread, int start, int levels) {
  const Json body =
      request("stackTrace", {{"threadId", thread}, {"startFrame", start}, {"levels", levels}});
  std::vector<Frame> frames;
  for (const Json& frame : body.at("stackFrames")) {
    frames.push_back({frame.at("id"), frame.at("name"),
                      frame.value("/source/path"_json_pointer, ""), frame.at("line")});
  }
  return frames;
}

int Client::scope(const Frame& frame, const std::string& name) {
  const Json body = request("scopes", {{"frameId", frame.id}});
  for (const Json& scope : body.at("scopes")) {
    if (scope.at("name") == name) return scope.at("variablesReference");
  }
  throw std::runtime_error("no scope " + name);
}

Variables Client::children(int reference, const Json& more) {
  Json arguments = more;
  arguments["variablesReference"] = reference;
  const Json body = request("variables", arguments);
  Variables variables;
  for (const Json& variable : body.at("variables"))
    variables.push_back(variableOf(variable, "value"));
  return variables;
}

Variable Client::evaluate(const std::string& expression, const std::string& context,
                          std::optional<int> frameId) {
  Json arguments = {{"expression", expression}, {"context", context}};
  if (frameId) arguments["frameId"] = *frameId;
  return variableOf(request("evaluate", arguments), "result");
}

int Client::awaitEnd() {
  while (receive()) {
  }
  if (!unanswered_.empty()) {
    throw std::runtime_error("no response to request " + std::to_string(*unanswered_.begin()) +
                             "\n" + errors());
  }
  return process_.wait();
}

}  // namespace cudap::test
