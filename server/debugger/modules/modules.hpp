#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mi/record.hpp"
#include "server/debugger/modules/model.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {

/// Tracks the program and its libraries, from gdb's notifications alone.
class Modules {
 public:
  /// After an `exec`, this replaces the earlier program.
  void setProgram(const std::string& path) {
    if (std::exchange(hasProgram_, true)) modules_.erase(modules_.begin());
    modules_.insert(modules_.begin(), {path, ""});
  }
  [[nodiscard]] const std::vector<Module>& all() const { return modules_; }
  [[nodiscard]] bool has(std::string_view partOfPath) const {
    return std::ranges::any_of(
        modules_, [&](const Module& module) { return contains(module.path, partOfPath); });
  }

  /// Returns the path of the module that holds the host's code at that address. With no address, as
  /// for the GPU's code, it returns all paths.
  [[nodiscard]] std::vector<std::string> candidatesFor(std::optional<std::uint64_t> address) const {
    std::vector<std::string> paths;
    for (const Module& module : modules_) {
      const std::string_view range = module.addresses;
      if (address && !range.empty() && mi::parseAddress(range) <= address &&
          address < mi::parseAddress(range.substr(range.find('-') + 1)))
        return {module.path};
      // gdb gives no addresses for the program.
      if (!address || paths.empty()) paths.push_back(module.path);
    }
    return paths;
  }

  void onAsyncRecord(const mi::Record& record) {
    if (!record.text.starts_with("library-")) return;
    const std::string& path = record.results["target-name"].text;
    const auto isIt = [&](const Module& module) { return module.path == path; };
    modules_.erase(std::remove_if(modules_.begin() + (hasProgram_ ? 1 : 0), modules_.end(), isIt),
                   modules_.end());
    if (record.text != "library-loaded") return;
    const std::vector<mi::Value>& ranges = record.results["ranges"].items;
    const bool placed = !ranges.empty() && ranges.front().find("from") != nullptr;
    modules_.push_back(
        {path, placed ? ranges.front()["from"].text + "-" + ranges.front()["to"].text : ""});
  }

 private:
  std::vector<Module> modules_;
  bool hasProgram_ = false;
};

}  // namespace cudap::debugger
