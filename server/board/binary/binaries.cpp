#include "server/board/binary/binaries.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "scripts/facts.hpp"
#include "server/support/text.hpp"
#include "transport/crypto.hpp"

namespace cudap::board {
namespace {

/// Returns the libraries and versions in the form that `report_missing_libraries` in facts.sh
/// takes.
std::string needsOf(const Elf& elf) {
  constexpr std::size_t maxLength = 8000;
  std::string needs;
  const auto add = [&](const std::string& word) {
    if (word.find_first_of(" \t\n") == std::string::npos && needs.size() + word.size() < maxLength)
      needs += word + ' ';
  };
  add(elf.loader);
  if (!elf.usesSystemLoader()) return needs;
  for (const auto& [library, versions] : elf.libraries) {
    if (versions.empty()) add(library);
    for (const std::string& version : versions) add(fmt::format("{}@{}", library, version));
  }
  return needs;
}

std::string withPlainOrigin(std::string searchPath) {
  constexpr std::string_view braced = "${ORIGIN}";
  while (contains(searchPath, braced))
    searchPath.replace(searchPath.find(braced), braced.size(), "$ORIGIN");
  return searchPath;
}

/// Adds the ranges in values such as "binary.at.4096".
void addRanges(elf::SparseFile& sparse, const ScriptValues& values, const std::string& name) {
  const std::string prefix = name + ".at.";
  for (const auto& [key, value] : values) {
    if (!key.starts_with(prefix) || value.size() % 4 != 0) continue;
    sparse.add(std::strtoull(key.c_str() + prefix.size(), nullptr, 10),
               transport::fromBase64(value));
  }
}

}  // namespace

void Binaries::addProgram(std::optional<checks::Binary> localCopy) {
  entries_.push_back({"binary", std::move(localCopy).value_or(checks::Binary())});
}

std::vector<std::string> Binaries::probeArguments() const {
  if (entries_.empty()) return {};
  const checks::Binary& program = entries_.front().binary;
  return {program.name.empty() ? "-" : needsOf(program.elf),
          withPlainOrigin(program.elf.searchPath)};
}

void Binaries::addProbeOutput(const ScriptValues& values) {
  for (int i = 0; values.contains(fmt::format("library.{}", i)); ++i)
    entries_.push_back({fmt::format("library.{}", i)});
  for (auto& [name, binary, boardPath, sparse] : entries_) {
    if (values.contains(name) && values.contains(name + ".size")) {
      boardPath = values.at(name);
      sparse.emplace(std::strtoull(values.at(name + ".size").c_str(), nullptr, 10));
      addRanges(*sparse, values, name);
      binary = {BoardPath(boardPath).name(), readElf(*sparse)};
    }
    // ldd answers for the system's loader only.
    if (values.contains(name + ".loader_errors") && (!sparse || binary.elf.usesSystemLoader())) {
      binary.loaderErrors = values.at(name + ".loader_errors");
      std::ranges::replace(*binary.loaderErrors, '|', '\n');
    }
  }
}

Task<> Binaries::fetchMissingRanges(transport::Machine& machine) {
  constexpr int maxRequests = 24;
  constexpr std::uint64_t minReadSize = 64 << 10;
  const std::string script = std::string(scripts::facts) + R"(say_range "$@")";
  for (Entry& entry : entries_) {
    for (int requests = 0; entry.sparse && requests < maxRequests; ++requests) {
      const std::optional<elf::Range> missed = entry.sparse->takeMissed();
      if (!missed) break;
      const transport::Command command =
          commonScriptCommand(script, "read",
                              {"file", entry.boardPath, std::to_string(missed->offset),
                               std::to_string(std::max(missed->count, minReadSize))});
      const transport::CommandResult result =
          co_await transport::run(machine, command, std::chrono::minutes(1));
      addRanges(*entry.sparse, parseScriptValues(result.output), "file");
      entry.binary.elf = readElf(*entry.sparse);
    }
  }
}

std::vector<checks::Binary> Binaries::all(bool withLoaderErrors) const {
  std::vector<checks::Binary> binaries;
  for (const Entry& entry : entries_) {
    binaries.push_back(entry.binary);
    if (!withLoaderErrors) binaries.back().loaderErrors.reset();
  }
  return binaries;
}

}  // namespace cudap::board
