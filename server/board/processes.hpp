#pragma once

#include "server/config/launch.hpp"
#include "transport/machine.hpp"
#include "transport/prompter.hpp"

namespace cudap::board {

/// The id of the process to attach to: as given, by its name, or as the user chooses. `prompter`
/// may be null.
Task<int> findProcess(transport::Machine& machine, const config::Launch& launch,
                      transport::Prompter* prompter);

}  // namespace cudap::board
