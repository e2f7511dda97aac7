#pragma once

#include <optional>
#include <string>

#include "transport/async.hpp"

namespace cudap::transport {

struct Question {
  /// "hostKey": the answer "yes" trusts the key.
  std::string kind;
  std::string text;
};

/// Whoever can ask the user something. Answers must never be logged.
class Prompter {
 public:
  virtual ~Prompter() = default;
  /// Nothing if the user declined.
  virtual Task<std::optional<std::string>> ask(Question question) = 0;
};

}  // namespace cudap::transport
