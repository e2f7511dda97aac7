#pragma once

#include <memory>
#include <string>

#include "transport/local/system/win32.hpp"
#include "transport/pipe.hpp"

namespace cudap::transport {

struct Pipe::Stream {
  virtual ~Stream() = default;
  virtual Task<std::string> read() = 0;
  virtual Task<bool> write(std::string bytes) = 0;
  virtual void close() = 0;
};

/// Takes a named pipe that was opened with FILE_FLAG_OVERLAPPED.
std::unique_ptr<Pipe> overlappedPipe(const Executor& executor, Handle handle);

/// Takes handles on which Windows can only block, as a console's and those that cudap inherits.
std::unique_ptr<Pipe> blockingPipe(Handle input, Handle output);

/// Blocks until a console, a pipe or a file has bytes. A console gives UTF-8, and line feeds alone.
std::string readBlocking(HANDLE handle);
bool writeBlocking(HANDLE handle, std::string_view bytes);

/// Returns a name for a pipe that nobody can guess.
std::string newPipeName();
/// Makes the server's end of a pipe, which only this account can open. Throws Error.
Handle createNamedPipe(const std::string& name, DWORD openMode);

}  // namespace cudap::transport
