#pragma once

#include <span>

#include "server/config/attributes.hpp"

// Configurations written for Nsight Visual Studio Code Edition, whose types are `cuda-gdb` and
// `cuda-gdbserver`.
namespace cudap::config {

/// Nsight's attributes that cudap has under no name of its own. They are read after cudap's, which
/// win, and only when they are not empty.
std::span<const Attribute> nsightAttributes();

/// Settles what the names that both have mean in this configuration. It comes last.
void reconcileWithNsight(const Value& configuration, Launch& launch);

}  // namespace cudap::config
