#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "server/support/json_field.hpp"

namespace cudap::dap {

using Json = nlohmann::json;
using Field = JsonField;

inline constexpr int maxNesting = 128;

/// The fields of a request that its response must repeat.
struct RequestId {
  std::int64_t seq = 0;
  std::string command;
};

/// The editor's response to a request of cudap's.
struct ClientResponse {
  std::int64_t requestSeq = 0;
  bool success = false;
  std::string message;
};

/// One message from the editor.
struct Incoming {
  /// This is set for any request whose `seq` could be read, even a malformed one.
  std::optional<RequestId> request;
  Json arguments;
  std::optional<ClientResponse> response;
  /// This says why the message cannot be served, and is empty if it can.
  std::string problem;
};
Incoming decodeMessage(std::string_view body);

struct Failure {
  int id = 0;
  /// This is DAP's own word for the failure if it has one, such as "notStopped", and otherwise the
  /// same as `text`.
  std::string message;
  std::string text;
  bool showUser = false;
};

/// Numbers and serialises what cudap sends. Bytes that are not UTF-8 become U+FFFD.
class Encoder {
 public:
  std::string response(const RequestId& request, Json body);
  std::string failure(const RequestId& request, const Failure& failure);
  std::string event(std::string_view name, Json body);
  std::string request(std::string_view command, Json arguments);
  /// Gives a message of another encoder's the next number.
  std::string renumber(Json message) { return finish(std::move(message), nullptr); }
  [[nodiscard]] std::int64_t lastSeq() const { return lastSeq_; }

 private:
  std::string finish(Json message, Json body);

  std::int64_t lastSeq_ = 0;
};

}  // namespace cudap::dap
