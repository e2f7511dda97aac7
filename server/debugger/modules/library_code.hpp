#pragma once

#include <map>
#include <string>

#include "server/config/launch.hpp"

namespace cudap::debugger {

/// Tells the source files of the system, the toolkit and other libraries from the user's own.
class LibraryCode {
 public:
  explicit LibraryCode(const config::Launch& launch)
      : patterns_(launch.userCode), sourceMap_(launch.sourceMap) {}

  /// Takes the path of a source file at build time, or of a shared library. With `justMyCode` off,
  /// no file is a library's.
  [[nodiscard]] bool has(const std::string& builtPath) const;

 private:
  config::UserCode patterns_;
  config::SourceMap sourceMap_;
  mutable std::map<std::string, bool> answers_;
};

/// Whether a library's function with that name may call the user's code. A template can do so only
/// by way of a type that is not the library's own.
bool mayCallUserCode(std::string_view function);

}  // namespace cudap::debugger
