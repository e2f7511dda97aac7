#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "server/config/source_map.hpp"
#include "server/support/build_message.hpp"

namespace cudap::board {

/// Makes a build's messages clickable, by rewriting each location as `file:line` with a full local
/// path.
class BuildOutput {
 public:
  /// `folder` is where the build starts. `sourceMap` must outlive this object.
  BuildOutput(const config::SourceMap& sourceMap, std::string folder)
      : sourceMap_(sourceMap), folders_{std::move(folder)} {}

  /// The lines must come in order, since make announces each change of folder.
  BuildMessage read(std::string_view line);

 private:
  /// Returns an empty path unless this machine has the file.
  [[nodiscard]] HostPath localFile(const std::string& path) const;

  const config::SourceMap& sourceMap_;
  /// These are the folders that the build has entered, the latest first.
  std::deque<std::string> folders_;
};

}  // namespace cudap::board
