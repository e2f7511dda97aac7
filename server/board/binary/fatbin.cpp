#include "server/board/binary/fatbin.hpp"

#include <algorithm>

namespace cudap::board {
namespace {

constexpr std::uint64_t fatbinMagic = 0xBA55ED50;
constexpr std::uint64_t fatbinHeaderSize = 16;
constexpr std::uint64_t imageHeaderSize = 64;
constexpr std::uint64_t ptxKind = 1;
constexpr std::uint64_t cubinKind = 2;
constexpr std::uint64_t debugFlag = 0x2;
constexpr std::uint64_t exactFlag = 0x100000;
constexpr std::uint64_t familyFlag = 0x200000;
constexpr int maxHeaders = 20000;

/// Whenever nvcc links, it adds a module with no code, for its default GPU unless told otherwise.
/// That module takes up to 1.5 kB, and the smallest kernel takes 2 kB. From sm_100 on, they take
/// 1.9 kB and 4.9 kB.
bool hasKernelCode(int sm, std::uint64_t cubinSize) { return cubinSize > (sm < 100 ? 1600 : 3000); }

class FatbinReader {
 public:
  explicit FatbinReader(elf::ByteSource& file) : file_(file) {}

  void readAll(std::uint64_t at, std::uint64_t end, std::vector<GpuModule>& modules) {
    while (at + fatbinHeaderSize <= end) {
      const std::string header = nextHeader(at, fatbinHeaderSize);
      if (elf::numberAt(header, 0, 8) == 0) {
        at += 8;  // Zeros are the linker's padding.
        continue;
      }
      const std::uint64_t size = elf::numberAt(header, 8, 8);
      at += elf::numberAt(header, 6, 2);
      if (elf::numberAt(header, 0, 4) != fatbinMagic || at > end || size > end - at)
        throw elf::MalformedFile();
      GpuModule module = readModule(at, at + size);
      if (!module.empty()) modules.push_back(std::move(module));
      at = (at + size + 7) / 8 * 8;
    }
  }

 private:
  GpuModule readModule(std::uint64_t at, std::uint64_t end) {
    GpuModule module;
    bool hasCubin = false;
    bool hasCode = false;
    while (at + imageHeaderSize <= end) {
      const std::string header = nextHeader(at, imageHeaderSize);
      const std::uint64_t kind = elf::numberAt(header, 0, 2);
      const std::uint64_t size = elf::numberAt(header, 8, 8);
      const std::uint64_t flags = elf::numberAt(header, 40, 8);
      const std::uint64_t unpackedSize = elf::numberAt(header, 56, 8);
      at += elf::numberAt(header, 4, 4);
      if (at > end || size > end - at) throw elf::MalformedFile();
      at += size;
      if (kind != cubinKind && kind != ptxKind) continue;
      module.push_back({static_cast<int>(elf::numberAt(header, 28, 2)), kind == ptxKind,
                        (flags & debugFlag) != 0, (flags & exactFlag) != 0,
                        (flags & familyFlag) != 0});
      if (kind == ptxKind) continue;
      hasCubin = true;
      hasCode = hasCode || hasKernelCode(module.back().sm, std::max(size, unpackedSize));
    }
    if (hasCubin && !hasCode) module.clear();
    return module;
  }

  std::string nextHeader(std::uint64_t at, std::uint64_t size) {
    if (++headers_ > maxHeaders) throw elf::RangeUnavailable();
    return readRange(file_, at, size);
  }

  elf::ByteSource& file_;
  int headers_ = 0;
};

}  // namespace

DeviceCode readFatbins(elf::ByteSource& file, std::uint64_t offset, std::uint64_t size) {
  DeviceCode code;
  try {
    FatbinReader(file).readAll(offset, offset + size, code.modules);
    code.complete = true;
  } catch (const elf::RangeUnavailable&) {
    code.complete = false;
  } catch (const elf::MalformedFile&) {
    code.complete = false;  // NVIDIA does not publish the format, so it may only be a newer one.
  }
  return code;
}

}  // namespace cudap::board
