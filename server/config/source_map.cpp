#include "server/config/source_map.hpp"

namespace cudap::config {
namespace {

/// A compiler on Windows writes that machine's paths, which have more than one spelling.
BoardPath normalBuiltPath(const BoardPath& built) {
  const HostPath asLocal = built.string();
  const bool hasDrive = built.isRelative() && asLocal.isAbsolute();
  return (hasDrive ? BoardPath(asLocal.string()) : built).normal();
}

template <class Path>
Path joinedWith(const Path& folder, const std::string& way) {
  return way == "." ? (folder.name().empty() ? folder.parent() : folder) : (folder / way).normal();
}

/// Returns no value if no pair has a folder that holds the path.
template <class Pair, class From, class To>
std::optional<To> translate(const std::vector<Pair>& pairs, const From& path, From Pair::*from,
                            To Pair::*to) {
  std::optional<To> best;
  std::size_t longest = 0;
  for (const Pair& pair : pairs) {
    const From& folder = pair.*from;
    // "." also stands for the paths that lead out of the folder of the build.
    const bool takesAll = folder == "." && path.isRelative();
    const std::optional<std::string> way = takesAll ? path.string() : path.within(folder);
    const std::size_t length = takesAll ? 0 : folder.names().size() + 1;
    if (!way || (best && length <= longest)) continue;
    best = joinedWith(pair.*to, *way);
    longest = length;
  }
  return best;
}

}  // namespace

void SourceMap::add(const BoardPath& built, const HostPath& local) {
  pairs_.push_back({built.empty() ? "." : normalBuiltPath(built), local.normal()});
}

void SourceMap::addMount(const BoardPath& inside, const BoardPath& outside) {
  std::vector<Pair> found;
  for (const Pair& pair : pairs_) {
    if (const std::optional<std::string> below = pair.built.within(outside)) {
      found.push_back({joinedWith(inside, *below), pair.local});
    } else if (const std::optional<std::string> mounted = outside.within(pair.built)) {
      found.push_back({inside.normal(), joinedWith(pair.local, *mounted)});
    }
  }
  // The new pairs go first, because the program was built in the container, and `toBuilt` takes the
  // first of two equal matches.
  pairs_.insert(pairs_.begin(), found.begin(), found.end());
}

HostPath SourceMap::toLocal(const BoardPath& built) const {
  if (built.empty()) return {};
  const BoardPath path = normalBuiltPath(built);
  if (std::optional<HostPath> local = translate(pairs_, path, &Pair::built, &Pair::local))
    return *local;
  // Text from the board must not make Windows log in to a server that the user has not named.
  return HostPath(path.string()).root().starts_with("//") ? HostPath() : HostPath(path.string());
}

BoardPath SourceMap::toBuilt(const HostPath& local) const {
  if (local.empty()) return {};
  return translate(pairs_, local.normal(), &Pair::local, &Pair::built)
      .value_or(local.normal().string());
}

}  // namespace cudap::config
