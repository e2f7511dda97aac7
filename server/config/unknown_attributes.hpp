#pragma once

#include <string>

#include "server/config/values.hpp"

// These deal with the attributes that are misspelt, or that belong to another adapter.
namespace cudap::config {

/// Whether neither cudap nor an editor has such an attribute.
bool isUnknownAttribute(std::string_view name);

/// Returns an empty string if no attribute's name is near that one.
std::string nearestAttribute(std::string_view name);

/// Throws an Error if an unknown attribute shows that the program is meant for another machine or a
/// container. With a mere warning, it would run on this one.
void refuseUnknownMachine(const Value& configuration, const Launch& launch);

}  // namespace cudap::config
