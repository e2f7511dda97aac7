#pragma once

#include <stdexcept>
#include <string>

namespace cudap::transport {

/// A machine could not be reached, or could not do what was asked. Both parts are for the user.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, const std::string& fix = {})
      : std::runtime_error(fix.empty() ? cause : cause + " " + fix) {}
};

/// What a wait throws when its own side closed the thing it waited on.
class Cancelled : public Error {
 public:
  Cancelled() : Error("Debugging was stopped.") {}
};

}  // namespace cudap::transport
