#pragma once

#include <string>

#include "server/agent/files/client.hpp"

// These send the board's files to cudap.
namespace cudap::agent {

/// Returns a text that starts with the file's size, and changes whenever its contents may have. It
/// is empty if the file cannot be read. The library cache is keyed by it, so its form must stay.
std::string identityOf(const std::string& path);

/// Sends "data BYTES" until so many bytes are sent or the file ends. It then sends "identity TEXT",
/// so that cudap notices a file that changed in the meantime.
void sendFile(Client& client, const std::string& path, std::uint64_t offset, std::uint64_t size);

/// Sends "file PATH STAMP IDENTITY" for each readable file in the folder, and follows links.
void listFiles(Client& client, const std::string& folder);

}  // namespace cudap::agent
