#pragma once

#include <string>

#include "transport/ssh/agent.hpp"
#include "transport/ssh/connection.hpp"
#include "transport/ssh/settings.hpp"

namespace cudap::transport::ssh {

/// Offers the configured keys, then the agent's others. Returns the name of the one that was
/// accepted, or throws an Error that says what became of each.
Task<std::string> logIn(Connection& connection, Agent& agent, Settings settings);

}  // namespace cudap::transport::ssh
