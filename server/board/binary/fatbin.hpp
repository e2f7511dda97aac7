#pragma once

#include <vector>

#include "server/elf/byte_source.hpp"

namespace cudap::board {

/// A module's code for one GPU architecture.
struct GpuImage {
  /// This is 87 for sm_87 and for compute_87.
  int sm = 0;
  /// Whether it is PTX, which the driver compiles when the program starts, and not machine code.
  bool ptx = false;
  /// Whether it was built with -G.
  bool debug = false;
  /// An exact image, such as sm_90a, runs on no other SM. A family image, such as sm_100f, runs
  /// only within its major version.
  bool exactSm = false;
  bool familySm = false;
};

/// The GPU code of one source file, or of several that were linked with -rdc.
using GpuModule = std::vector<GpuImage>;

struct DeviceCode {
  std::vector<GpuModule> modules;
  /// This is false if there may be modules that could not be read.
  bool complete = false;
};

/// Reads a .nv_fatbin section. Only headers are read, and they are never compressed.
DeviceCode readFatbins(elf::ByteSource& file, std::uint64_t offset, std::uint64_t size);

}  // namespace cudap::board
