#include "server/config/formatter_values.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "server/config/files/natvis_file.hpp"
#include "server/config/files/user_file.hpp"
#include "server/support/error.hpp"

namespace cudap::config {
namespace {

void forEachFile(const Value& value, Launch& launch,
                 const std::function<void(const std::string&)>& read) {
  for (const Value& one : value.isString() ? std::vector{value} : value.elements()) {
    const std::string path = one.localPath();
    try {
      if (!path.empty()) read(path);
    } catch (const Error& error) {
      launch.warnings.push_back(fmt::format("\"{}\" is not used. {}", one.path(), error.what()));
    }
  }
}

}  // namespace

void readVisualizers(const Value& value, Launch& launch) {
  forEachFile(value, launch, [&](const std::string& path) {
    const std::vector<natvis::Type> types = parseNatvis(readUserBytes(path), path, launch.warnings);
    launch.visualizers.insert(launch.visualizers.end(), types.begin(), types.end());
  });
}

void readPrinters(const Value& value, Launch& launch) {
  forEachFile(value, launch, [&](const std::string& path) {
    // Under its own name, one file can import another.
    std::string name = HostPath(path).stem() + ".py";
    while (std::ranges::count(launch.printers, name, &PrinterFile::name) > 0) name.insert(0, "_");
    launch.printers.push_back({path, name, readUserFile(path)});
  });
}

}  // namespace cudap::config
