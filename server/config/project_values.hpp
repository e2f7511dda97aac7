#pragma once

#include "server/config/values.hpp"

// These read the attributes that say how a project gets to the board. Each throws an Error that
// names its attribute.
namespace cudap::config {

Build buildIn(const Value& value);
std::vector<Deployment> deploymentsIn(const Value& value);
std::optional<Container> containerIn(const Value& value);
Children childrenIn(const Value& value);
std::vector<std::string> libraryPatternsIn(const Value& value);

/// Sets `program`, or `boardProgram` if the build on the board makes the program.
void readProgram(const Value& value, Launch& launch);

}  // namespace cudap::config
