#pragma once

#include <string>

#include <sys/types.h>

#include "server/agent/protocol/fields.hpp"

namespace cudap::agent {

/// What a process runs.
class Image {
 public:
  explicit Image(pid_t id);

  [[nodiscard]] const std::string& executable() const { return executable_; }
  /// Returns the name of Python's script or module, or else of the executable.
  [[nodiscard]] std::string name() const;
  /// Applies the patterns of the attribute `children`, which has none if it is `true`.
  [[nodiscard]] bool matches(const Fields& patterns) const;

 private:
  [[nodiscard]] bool isPython() const;
  [[nodiscard]] bool isOfSystem() const;
  /// This is empty unless Python runs a file or a module.
  [[nodiscard]] std::string script() const;

  std::string executable_;
  Fields arguments_;
};

}  // namespace cudap::agent
