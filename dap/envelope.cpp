#include "dap/envelope.hpp"

#include <limits>

namespace cudap::dap {
namespace {

/// A first pass that builds no JSON value. It checks syntax and nesting, and picks out `seq`,
/// `type` and `command`, so that even a malformed request can be answered.
class EnvelopeScanner final : public Json::json_sax_t {
 public:
  std::optional<std::int64_t> seq;
  std::string type;
  std::string command;
  std::string problem;

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool number_integer(std::int64_t value) override {
    if (at("seq")) seq = value;
    return true;
  }
  bool number_unsigned(std::uint64_t value) override {
    return value > std::numeric_limits<std::int64_t>::max() ||
           number_integer(static_cast<std::int64_t>(value));
  }
  bool string(std::string& value) override {
    if (at("type")) type = value;
    if (at("command")) command = value;
    return true;
  }
  bool key(std::string& name) override {
    if (depth_ == 1) key_ = name;
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return descend(); }
  bool start_array(std::size_t /*size*/) override { return descend(); }
  bool end_object() override { return ascend(); }
  bool end_array() override { return ascend(); }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    // The parser's own text quotes the input, which may hold a password.
    problem = "The message is not valid JSON at byte " + std::to_string(position) +
              ". Check that Content-Length counts bytes and that the text is UTF-8.";
    return false;
  }

 private:
  [[nodiscard]] bool at(std::string_view name) const { return depth_ == 1 && key_ == name; }
  bool descend() {
    if (++depth_ > maxNesting && problem.empty()) {
      problem = "The message is nested more than 128 deep, which is the limit. Flatten it.";
    }
    return true;
  }
  bool ascend() {
    --depth_;
    return true;
  }

  int depth_ = 0;
  std::string key_;
};

std::string envelopeProblem(const EnvelopeScanner& scanner) {
  if (!scanner.problem.empty()) return scanner.problem;
  if (scanner.type != "request") return R"(The message's "type" must be "request".)";
  if (!scanner.seq) return R"(The request's "seq" must be a whole number.)";
  if (scanner.command.empty()) return R"(The request's "command" must be a string.)";
  return {};
}

Json responseTo(const RequestId& request, bool success) {
  return {{"type", "response"},
          {"request_seq", request.seq},
          {"command", request.command},
          {"success", success}};
}

}  // namespace

Incoming decodeMessage(std::string_view body) {
  EnvelopeScanner scanner;
  Json::sax_parse(body, &scanner);

  Incoming incoming;
  if (scanner.problem.empty() && scanner.type == "response" &&
      (scanner.command == "runInTerminal" || scanner.command == "startDebugging")) {
    Json message = Json::parse(body);
    incoming.response = {
        message["request_seq"].is_number_integer() ? message["request_seq"].get<std::int64_t>() : 0,
        message["success"] == true,
        message["message"].is_string() ? message["message"].get<std::string>() : ""};
    return incoming;
  }
  incoming.problem = envelopeProblem(scanner);
  if (scanner.seq && scanner.type != "response" && scanner.type != "event") {
    incoming.request = RequestId{*scanner.seq, scanner.command};
  }
  if (incoming.problem.empty()) incoming.arguments = std::move(Json::parse(body)["arguments"]);
  return incoming;
}

std::string Encoder::response(const RequestId& request, Json body) {
  // Helix takes a body that it does not expect for a failure.
  return finish(responseTo(request, true), body.empty() ? Json() : std::move(body));
}

std::string Encoder::failure(const RequestId& request, const Failure& failure) {
  Json message = responseTo(request, false);
  message["message"] = failure.message;
  // Editors replace {name} in the format only if `variables` has that name, so braces are safe.
  const Json error = {{"id", failure.id}, {"format", failure.text}, {"showUser", failure.showUser}};
  return finish(std::move(message), {{"error", error}});
}

std::string Encoder::event(std::string_view name, Json body) {
  // An empty body is still an object: editors index it without looking.
  return finish({{"type", "event"}, {"event", name}},
                body.is_null() ? Json::object() : std::move(body));
}

std::string Encoder::request(std::string_view command, Json arguments) {
  return finish({{"type", "request"}, {"command", command}, {"arguments", std::move(arguments)}},
                nullptr);
}

std::string Encoder::finish(Json message, Json body) {
  message["seq"] = ++lastSeq_;
  if (!body.is_null()) message["body"] = std::move(body);
  return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cudap::dap
