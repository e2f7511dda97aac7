#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "server/config/launch.hpp"

namespace cudap::config {

/// Throws an Error that names the attribute at fault.
Launch parseLaunch(const nlohmann::json& configuration, bool attach = false);

/// Returns a warning for each attribute that cudap does not know, with the name that was likely
/// meant if there is one.
std::vector<std::string> unknownAttributeWarnings(const nlohmann::json& configuration);

}  // namespace cudap::config
