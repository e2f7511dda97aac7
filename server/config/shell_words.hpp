#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudap::config {

/// Splits at spaces and removes quotes and backslashes as sh does, but expands nothing. Returns no
/// value if a quote is left open.
std::optional<std::vector<std::string>> splitShellWords(std::string_view line);

/// Returns the characters of the line that make a shell expand, redirect or run something.
std::string shellSyntaxIn(std::string_view line);

/// Returns the text as one word for a line that people will read, so with quotes only if it needs
/// them.
std::string quotedForShell(const std::string& text);

/// Whether a shell can have a variable of that name.
bool isShellName(std::string_view name);

}  // namespace cudap::config
