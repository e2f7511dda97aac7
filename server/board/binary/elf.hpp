#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/board/binary/fatbin.hpp"

namespace cudap::board {

/// What the checks need to know of a program or a shared library. A member that could not be read
/// keeps its default.
struct Elf {
  enum class Kind { Unread, Script, Other, Damaged, Object, Loadable };
  enum class DebugInfo { Unknown, None, Separate, Present };

  Kind kind = Kind::Unread;
  /// This is "x86-64", "aarch64", "armhf", "x86", or a description of another CPU.
  std::string cpu;
  /// The dynamic loader is empty in a library and in a static program.
  std::string loader;
  /// These are the needed libraries, each with the newest version that is needed of each series,
  /// such as GLIBC_2.34.
  std::map<std::string, std::vector<std::string>> libraries;
  /// This is the RPATH or RUNPATH.
  std::string searchPath;
  DebugInfo debugInfo = DebugInfo::Unknown;
  DeviceCode device;

  /// Whether the system's search rules find the libraries. A loader from elsewhere has rules of its
  /// own.
  [[nodiscard]] bool usesSystemLoader() const {
    return loader.empty() || loader.starts_with("/lib");
  }
};

/// Accepts any bytes, even malformed ones, and reads a bounded amount of them.
Elf readElf(elf::ByteSource& file);

}  // namespace cudap::board
