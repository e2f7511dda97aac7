#pragma once

#include <string>
#include <string_view>

// These read and write the small text files that users edit.
namespace cudap::config {

/// Throws an Error if the file is unreadable, is over 4 MiB, or has NUL bytes as UTF-16 does.
std::string readUserFile(const std::string& path);

/// Does the same for a format that names its own encoding, and so may have NUL bytes.
std::string readUserBytes(const std::string& path);

/// Replaces the file whole or not at all, and keeps its mode and any link that leads to it.
void writeUserFile(const std::string& path, const std::string& text);

std::string_view withoutByteOrderMark(std::string_view text);

/// Turns CR LF, and CR alone, into LF.
std::string withLineFeeds(std::string_view text);

}  // namespace cudap::config
