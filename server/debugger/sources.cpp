#include "server/debugger/sources.hpp"

#include <algorithm>
#include <filesystem>

#include "server/common/error.hpp"

namespace cudap::debugger {

Task<> Sources::locate(std::vector<std::string> builtPaths) {
  std::set<std::string> wanted(builtPaths.begin(), builtPaths.end());
  std::erase_if(wanted, [this](const std::string& path) {
    return !path.starts_with('/') || asked_.contains(path) || isHere(path);
  });
  if (wanted.empty() || !launch_.isRemote()) co_return;
  builtPaths.assign(wanted.begin(), wanted.end());
  const std::vector<std::string> found = co_await supervisor_.findOnBoard(builtPaths);
  asked_.merge(wanted);
  for (const std::string& path : found) {
    if (std::ranges::count(onBoard_, path) == 0) onBoard_.push_back(path);
  }
}

Source Sources::of(const std::string& builtPath) const {
  if (isHere(builtPath)) return {launch_.sourceMap.toLocal(builtPath)};
  const auto found = std::ranges::find(onBoard_, builtPath);
  if (found == onBoard_.end()) return {};
  return {builtPath, static_cast<int>(found - onBoard_.begin()) + 1};
}

std::string Sources::pathOf(int reference) const {
  if (reference < 1 || reference > std::ssize(onBoard_)) {
    throw Error(Error::Kind::BadRequest, "That source is neither on this machine nor on the board.",
                "If it has moved, set \"sourceMap\".");
  }
  return onBoard_[static_cast<std::size_t>(reference - 1)];
}

bool Sources::isHere(const std::string& builtPath) const {
  std::error_code unreadable;
  return std::filesystem::exists(launch_.sourceMap.toLocal(builtPath), unreadable);
}

}  // namespace cudap::debugger
