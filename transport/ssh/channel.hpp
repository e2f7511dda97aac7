#pragma once

#include <memory>

#include "transport/machine.hpp"
#include "transport/ssh/connection.hpp"

namespace cudap::transport::ssh {

/// Opens a channel and runs the command on it. libssh2 keeps one channel-open state for each
/// connection, so callers take turns through `opening`.
Task<std::shared_ptr<Process>> startOnChannel(std::shared_ptr<Connection> connection,
                                              Mutex& opening, Command command);

}  // namespace cudap::transport::ssh
