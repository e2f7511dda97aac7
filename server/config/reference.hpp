#pragma once

#include <string>

namespace cudap::config {

/// The text of docs/configuration.md.
std::string referencePage();

/// The text of the VS Code extension's package.json, with the JSON schema of the attributes in it.
std::string manifestWithSchema(const std::string& manifest);

}  // namespace cudap::config
