#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "transport/machine.hpp"
#include "transport/prompter.hpp"

namespace cudap::transport::ssh {

using Asker = std::function<Task<std::optional<std::string>>(Question)>;

/// Starts a ProxyCommand on `here`, and returns the stream to the server. Where that ends, `read`
/// throws an Error with what the command said. If it is an ssh, its questions go to `ask`.
Task<std::shared_ptr<Process>> startProxyCommand(Machine& here, std::string shellLine, Asker ask);

}  // namespace cudap::transport::ssh
