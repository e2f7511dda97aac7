#pragma once

#include <vector>

#include "server/support/path.hpp"

namespace cudap::config {

/// Translates between a source file's path at build time and its path on this machine. The longest
/// matching folder wins. A path that matches none is only normalised.
class SourceMap {
 public:
  void add(const BoardPath& built, const HostPath& local);
  /// Says that a container mounts the board's folder `outside` at `inside`. Each mapping for
  /// `outside` then applies to `inside` too.
  void addMount(const BoardPath& inside, const BoardPath& outside);
  [[nodiscard]] HostPath toLocal(const BoardPath& built) const;
  [[nodiscard]] BoardPath toBuilt(const HostPath& local) const;

  bool operator==(const SourceMap&) const = default;

 private:
  struct Pair {
    BoardPath built;
    HostPath local;

    bool operator==(const Pair&) const = default;
  };

  std::vector<Pair> pairs_;
};

}  // namespace cudap::config
