#pragma once

#include <algorithm>
#include <vector>

#include "server/support/error.hpp"

namespace cudap::debugger {

/// Issues DAP's handles for objects that live until the next stop. No number is reused, so a stale
/// handle never names a new object.
template <class Object>
class Handles {
 public:
  int add(Object object) {
    if (objects_.empty()) first_ = issued + 1;
    objects_.push_back(std::move(object));
    const int handle = first_ + static_cast<int>(objects_.size()) - 1;
    // The session of a child process may have counted further.
    issued = std::max(issued, handle);
    return handle;
  }

  [[nodiscard]] Object at(int handle) const {
    if (handle < first_ || handle - first_ >= static_cast<int>(objects_.size()))
      throw Error::stale();
    return objects_[static_cast<std::size_t>(handle - first_)];
  }

  void clear() { objects_.clear(); }

 private:
  /// This is static, so that the count goes on across a restart.
  static inline int issued = 0;
  int first_ = 1;
  std::vector<Object> objects_;
};

}  // namespace cudap::debugger
