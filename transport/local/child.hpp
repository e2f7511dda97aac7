#pragma once

#include <memory>

#include "transport/local/local_machine.hpp"
#include "transport/pipe.hpp"

namespace cudap::transport {

/// The part of a local process that each operating system has its own code for.
class Child {
 public:
  /// Throws Error if the command cannot be started.
  static std::unique_ptr<Child> start(const Executor& executor, const LocalCommand& command);
  virtual ~Child() = default;

  virtual Task<int> wait() = 0;
  /// Has the process end, with those that it has started.
  virtual void hangUp() = 0;

  std::unique_ptr<Pipe> input;
  std::unique_ptr<Pipe> output;
  /// This is null unless the command keeps its errors apart.
  std::unique_ptr<Pipe> errors;
};

/// Returns the Error for a program that is not on PATH.
Error notOnPath(const std::string& name);

}  // namespace cudap::transport
