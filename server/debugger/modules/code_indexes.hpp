#pragma once

#include <map>
#include <memory>
#include <string>

#include "server/debugger/gdb/stop_cache.hpp"
#include "server/debugger/modules/code_index.hpp"
#include "server/debugger/modules/modules.hpp"
#include "server/debugger/target_control.hpp"

namespace cudap::debugger {

/// Makes a CodeIndex for a module of the running program, when a step first needs it.
class CodeIndexes {
 public:
  CodeIndexes(const config::Launch& launch, StopCache& cache, const Modules& modules,
              TargetControl& targetControl)
      : launch_(launch), cache_(cache), modules_(modules), targetControl_(targetControl) {}

  /// Works like `CodeIndex::waysFrom`, with the process's addresses, in the module that has the
  /// code at `userAddress`. It finds no way if that module's file cannot be read.
  Task<WaysIn> waysFrom(Context top, std::vector<mi::Frame> frames, std::uint64_t userAddress);

  void onAsyncRecord(const mi::Record& record);

 private:
  struct File {
    std::string path;
    bool isLocal = false;
  };
  struct Parsed {
    std::shared_ptr<const CodeIndex> index;
    std::uint64_t entryPoint = 0;
    std::uint64_t textAddress = 0;
    /// The process must have these bytes at these addresses, or else it runs another build.
    std::map<std::uint64_t, std::string> samples = {};
  };
  struct Loaded {
    std::shared_ptr<const CodeIndex> index;
    /// The process's addresses are so much higher than the file's.
    std::uint64_t bias = 0;
  };

  Task<Loaded> load(Context top, Module module);
  /// Returns the bias if the process runs that very build. gdb must know the address that `base`
  /// has in the process by the expression.
  Task<std::optional<std::uint64_t>> verify(Context top, Parsed parsed, std::uint64_t base,
                                            std::string expression);
  Task<Parsed> parse(File file);
  Task<std::vector<std::string>> read(File file, std::vector<elf::Range> ranges);
  /// Adds the sections that an index needs and `sections` lacks. Returns the file's headers.
  Task<elf::Headers> addSections(File file, elf::LoadedSections& sections);

  const config::Launch& launch_;
  StopCache& cache_;
  const Modules& modules_;
  TargetControl& targetControl_;
  std::map<std::pair<std::string, bool>, Parsed> parsed_;
  /// The key is the module's path. An unloaded library or an `exec` ends these.
  std::map<std::string, Loaded> loaded_;
};

}  // namespace cudap::debugger
