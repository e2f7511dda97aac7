#pragma once

#include <memory>

#include "transport/machine.hpp"
#include "transport/ssh/connection.hpp"

namespace cudap::transport::ssh {

/// Opens a channel and runs the command on it. libssh2 keeps one channel-open state for each
/// connection, so callers take turns through `opening`.
Task<std::shared_ptr<Process>> startOnChannel(std::shared_ptr<Connection> connection,
                                              Mutex& opening, Command command);

/// Has a jump host connect to the next one, and returns the stream to that.
Task<std::shared_ptr<Process>> openTunnel(std::shared_ptr<Connection> connection, Settings next);

}  // namespace cudap::transport::ssh
