#include "server/tools/results.hpp"

#include <algorithm>
#include <ctime>
#include <filesystem>

#include <fmt/chrono.h>

#include "server/config/files/user_file.hpp"
#include "server/support/error.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::tools {

namespace fs = std::filesystem;

HostPath projectStateFolder() {
  const HostPath folder = absoluteHostPath(".cudap");
  if (std::error_code error; !fs::exists(folder / ".gitignore", error))
    config::writeUserFile(folder / ".gitignore", "*\n");
  // Dumps and reports hold the program's memory and environment. Not every file system has modes.
  std::error_code noModes;
  fs::permissions(folder, fs::perms::owner_all, noModes);
  return folder;
}

std::string resultStem(const std::string& folder, const std::string& program) {
  const HostPath place = folder.empty() ? projectStateFolder() : HostPath(folder);
  std::error_code error;
  fs::create_directories(place, error);
  if (error) {
    throw Error(Error::Kind::Configuration,
                fmt::format("Cannot make the folder {}: {}.", place, error.message()),
                "Name another with --output.");
  }
  const std::time_t now = std::time(nullptr);
  const std::string own = BoardPath(program).name();
  const std::string first =
      fmt::format("{}-{:%Y%m%d-%H%M%S}", transport::isValidFileName(own) ? own : "program",
                  *std::localtime(&now));
  std::string name = first;
  const auto taken = [&](const fs::directory_entry& entry) { return entry.path().stem() == name; };
  for (int copy = 2; std::any_of(fs::directory_iterator(place.file()), {}, taken); ++copy)
    name = fmt::format("{}-{}", first, copy);
  return place / name;
}

}  // namespace cudap::tools
