#pragma once

#include <string>

#include "server/tools/choice.hpp"

namespace cudap::tools {

struct RunOptions {
  Choice choice;
  bool dumpOnFault = false;
  /// The folder for the dump. May be empty.
  std::string output;
};

/// `cudap run`. Returns the program's exit status.
int run(const RunOptions& options);

}  // namespace cudap::tools
