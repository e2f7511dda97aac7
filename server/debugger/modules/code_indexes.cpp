#include "server/debugger/modules/code_indexes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/results.hpp"
#include "server/elf/debug_files.hpp"
#include "server/support/async/blocking.hpp"

namespace cudap::debugger {
namespace {

constexpr std::uint64_t loadAlignment = 4096;

bool isForIndex(const elf::Section& section, const elf::Headers& headers) {
  const std::string& name = section.name;
  return section.hasBytes() && (elf::CallGraph::needs(section, headers) || name == ".debug_line" ||
                                name == ".debug_line_str" || name == elf::buildIdSection ||
                                name == elf::debugLinkSection);
}

std::vector<std::string> readLocalRanges(const std::string& path,
                                         const std::vector<elf::Range>& ranges) {
  elf::LocalByteSource file(path);
  std::vector<std::string> parts;
  parts.reserve(ranges.size());
  for (const auto& [offset, count] : ranges) {
    const std::uint64_t size = std::min(count, file.size() - std::min(offset, file.size()));
    parts.push_back(file.read(offset, size).value_or(""));
  }
  return parts;
}

}  // namespace

Task<WaysIn> CodeIndexes::waysFrom(Context top, std::vector<mi::Frame> frames,
                                   std::uint64_t userAddress) {
  const std::vector<std::string> paths = modules_.candidatesFor(userAddress);
  if (paths.empty()) co_return WaysIn();
  const Module module = *std::ranges::find(modules_.all(), paths.front(), &Module::path);
  if (!loaded_.contains(module.path)) {
    const Loaded fresh = co_await load(top, module);
    loaded_[module.path] = fresh;
  }
  const auto [index, bias] = loaded_.at(module.path);
  if (!index) co_return WaysIn();

  const LibraryCode library(launch_);
  const bool hasOtherModules = std::ranges::any_of(modules_.all(), [&](const Module& other) {
    return other.path != module.path && other.path.starts_with('/') && !library.has(other.path);
  });
  for (mi::Frame& frame : frames) frame.address -= bias;
  const WaysIn inFile = index->waysFrom(frames, hasOtherModules);
  WaysIn ways{{}, {}, inFile.libraryFiles};
  for (const std::uint64_t entry : inFile.entries) ways.entries.insert(entry + bias);
  for (const auto& [start, end] : inFile.indirectCallers)
    ways.indirectCallers[start + bias] = end + bias;
  co_return ways;
}

Task<CodeIndexes::Loaded> CodeIndexes::load(Context top, Module module) {
  const bool isProgram = module.path == modules_.all().front().path;
  std::vector<File> files = {{module.path, !launch_.isRemote()}};
  if (isProgram && !launch_.program.empty()) files.insert(files.begin(), {launch_.program, true});
  for (const File& file : files) {
    const std::pair key(file.path, file.isLocal);
    if (!parsed_.contains(key)) {
      const Parsed fresh = co_await parse(file);
      parsed_[key] = fresh;
    }
    const Parsed parsed = parsed_.at(key);
    if (!parsed.index) continue;
    // gdb gives a library's place by its `.text` or, in the newest releases, by its first page.
    const std::uint64_t start = mi::parseAddress(module.addresses).value_or(0);
    const bool isText = (start - parsed.textAddress) % loadAlignment == 0;
    const std::uint64_t base = isProgram ? parsed.entryPoint : isText ? parsed.textAddress : 0;
    const std::string place = isProgram ? "&_start" : fmt::format("{:#x}", start);
    const std::optional<std::uint64_t> bias = co_await verify(top, parsed, base, place);
    const Loaded loaded{parsed.index, bias.value_or(0)};
    if (bias) co_return loaded;
    parsed_.erase(key);
  }
  co_return Loaded();
}

Task<std::optional<std::uint64_t>> CodeIndexes::verify(Context top, Parsed parsed,
                                                       std::uint64_t base, std::string expression) {
  // A breakpoint at an address from another build could be in the middle of an instruction.
  std::map<std::uint64_t, Reply> replies;
  for (const auto& [address, bytes] : parsed.samples) {
    const std::string place =
        fmt::format("(char *) {} + {}", expression, static_cast<std::int64_t>(address - base));
    replies[address] = cache_.send(
        top, mi::Command("-data-read-memory-bytes").argument(place).argument(std::ssize(bytes)));
  }
  std::optional<std::uint64_t> bias;
  for (const auto& [address, reply] : replies) {
    co_await reply.arrival();
    const mi::MemoryBlock loaded = mi::memoryOf(reply.results());
    if (!reply.ok() || loaded.bytes != parsed.samples.at(address)) co_return std::nullopt;
    bias = loaded.address - address;
  }
  co_return bias;
}

Task<CodeIndexes::Parsed> CodeIndexes::parse(File file) {
  const auto sections = std::make_shared<elf::LoadedSections>();
  try {
    const elf::Headers headers = co_await addSections(file, *sections);
    std::vector<std::string> others;
    if (!sections->contains(".debug_line")) {
      others = file.isLocal ? elf::debugFileCandidates(HostPath(file.path), *sections)
                            : elf::debugFileCandidates(BoardPath(file.path), *sections);
    }
    if (!file.isLocal && !others.empty()) {
      const std::vector<FileStatus> found = co_await targetControl_.findOnBoard(others);
      others.clear();
      for (const FileStatus& one : found) others.push_back(one.path);
    }
    for (const std::string& path : others) {
      const File other{path, file.isLocal};
      try {
        if (!sections->contains(".debug_line")) co_await addSections(other, *sections);
      } catch (const elf::MalformedFile&) {
        continue;  // Most candidates do not exist.
      }
    }
    const std::function<Parsed()> build = [headers, sections, library = LibraryCode(launch_)] {
      for (auto& [name, section] : *sections)
        section.bytes = elf::contentsOf(section, std::move(section.bytes));
      const elf::LoadedSection& text = (*sections)[".text"];
      const std::size_t tail = text.bytes.size() - std::min<std::size_t>(text.bytes.size(), 512);
      Parsed parsed{nullptr, headers.entryPoint(), text.address};
      parsed.samples[text.address + tail] = text.bytes.substr(tail);
      if (const auto id = sections->find(elf::buildIdSection); id != sections->end())
        parsed.samples[id->second.address] = id->second.bytes;
      parsed.index = std::make_shared<CodeIndex>(headers, std::move(*sections), library);
      return parsed;
    };
    co_return co_await runBlocking(build);
  } catch (const elf::MalformedFile&) {
    co_return Parsed();
  }
}

Task<elf::Headers> CodeIndexes::addSections(File file, elf::LoadedSections& sections) {
  // A range that the file turns out not to have ends the reading.
  elf::SparseFile sparse(std::numeric_limits<std::int64_t>::max());
  std::optional<elf::Headers> headers;
  std::vector<elf::Section> table;
  while (table.empty()) {
    try {
      table = headers.emplace(sparse).readSections(sparse);
      if (table.empty()) throw elf::MalformedFile();
    } catch (const elf::RangeUnavailable&) {
      table.clear();
    }
    const std::optional<elf::Range> missed = sparse.takeMissed();
    if (!missed && table.empty()) throw elf::MalformedFile();
    if (!missed) break;
    // The names of the sections are as a rule just before their table.
    const std::uint64_t lead = std::min<std::uint64_t>(missed->offset, loadAlignment);
    const std::vector<elf::Range> ranges(1, {missed->offset - lead, missed->count + lead});
    std::vector<std::string> parts = co_await read(file, ranges);
    if (parts.front().size() != ranges.front().count) throw elf::MalformedFile();
    sparse.add(ranges.front().offset, std::move(parts.front()));
  }

  std::erase_if(table, [&](const elf::Section& section) {
    return !isForIndex(section, *headers) || sections.contains(section.name);
  });
  std::vector<elf::Range> ranges;
  std::uint64_t size = 0;
  for (const elf::Section& section : table) {
    size += std::min(section.size, elf::maxLoadedSize);
    ranges.push_back({section.offset, section.size});
  }
  if (size >= elf::maxLoadedSize) throw elf::MalformedFile();
  std::vector<std::string> parts = co_await read(file, ranges);
  for (std::size_t i = 0; i < table.size(); ++i)
    sections[table[i].name] = {table[i], std::move(parts[i])};
  co_return *headers;
}

Task<std::vector<std::string>> CodeIndexes::read(File file, std::vector<elf::Range> ranges) {
  std::optional<std::vector<std::string>> parts;
  if (file.isLocal) {
    const std::function<std::vector<std::string>()> job = [file, ranges] {
      return readLocalRanges(file.path, ranges);
    };
    parts = co_await runBlocking(job, std::chrono::seconds(5));
  } else {
    parts = co_await targetControl_.readRangesFromBoard(file.path, ranges);
  }
  if (!parts || parts->size() != ranges.size()) throw elf::MalformedFile();
  co_return std::move(*parts);
}

void CodeIndexes::onAsyncRecord(const mi::Record& record) {
  if (record.text == "library-unloaded") loaded_.clear();
}

}  // namespace cudap::debugger
