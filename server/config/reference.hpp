#pragma once

#include <string>

namespace cudap::config {

/// The text of docs/configuration.md.
std::string referencePage();

}  // namespace cudap::config
