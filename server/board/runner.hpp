#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/board/guard.hpp"
#include "transport/machine.hpp"

// cudap's end of scripts/runner.sh, which runs the program with no debugger.
namespace cudap::board {

struct RunOrder {
  /// A command that goes in front of the program, such as a profiler with its options.
  std::vector<std::string> front = {};
  /// The next bytes of the program's input; empty at their end. Null leaves the input to its
  /// terminal or its `stdin`.
  std::function<Task<std::string>()> input = nullptr;
};

struct Ending {
  /// 128 plus the signal, if one ended it.
  int status = 0;
  /// The shell's words for that signal, if it has any.
  std::string cause;
};

/// `launcher` is the command that becomes the program.
Task<Ending> runToEnd(transport::Machine& machine, const Guard& guard, std::string launcher,
                      RunOrder order);

}  // namespace cudap::board
