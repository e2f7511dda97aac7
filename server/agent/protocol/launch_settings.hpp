#pragma once

#include <string>

#include "server/agent/protocol/fields.hpp"

namespace cudap::agent {

/// What `cudap-agent launch` gives the program. GDB 7.12 can pass none of it to a server intact.
struct LaunchSettings {
  std::string program;
  Fields arguments;
  std::string cwd;
  /// This is empty if the program keeps the input that it is given.
  std::string inputFile;
  /// "NAME=VALUE" sets a variable, and "NAME" unsets it.
  Fields environment;
  /// With no debugger, the first of these that exists prints the stack after a crash.
  Fields stackDebuggers = {};

  [[nodiscard]] std::string packed() const {
    return pack(
        {program, pack(arguments), cwd, inputFile, pack(environment), pack(stackDebuggers)});
  }
  static LaunchSettings from(std::string_view packed) {
    const Fields fields = unpack(packed);
    return {fieldAt(fields, 0), unpack(fieldAt(fields, 1)), fieldAt(fields, 2),
            fieldAt(fields, 3), unpack(fieldAt(fields, 4)), unpack(fieldAt(fields, 5))};
  }
};

}  // namespace cudap::agent
