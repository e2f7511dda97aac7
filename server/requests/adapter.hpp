#pragma once

#include "transport/host.hpp"

namespace cudap::requests {

/// Serves DAP on standard input and output until the editor disconnects or goes away, and leaves
/// the board clean. Returns the exit status.
int serve(transport::EventLoop& loop);

}  // namespace cudap::requests
