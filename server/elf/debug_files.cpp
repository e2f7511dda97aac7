#include "server/elf/debug_files.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include <fmt/ranges.h>

#include "server/support/text.hpp"

namespace cudap::elf {
namespace {

namespace fs = std::filesystem;

constexpr const char* dwzSection = ".gnu_debugaltlink";

std::string pathForBuildId(std::string_view id) {
  if (id.size() < 2) return {};
  const std::vector<unsigned char> rest(id.begin() + 1, id.end());
  return fmt::format(".build-id/{:02x}/{:02x}.debug", static_cast<unsigned char>(id.front()),
                     fmt::join(rest, ""));
}

std::string buildIdPathIn(const LoadedSections& sections) {
  constexpr std::size_t noteHeaderSize = 16;
  const std::string_view note = bytesOf(sections, buildIdSection);
  return pathForBuildId(note.substr(std::min(note.size(), noteHeaderSize)));
}

std::string debugLinkIn(const LoadedSections& sections) {
  return BoardPath(stringAt(bytesOf(sections, debugLinkSection), 0)).name();
}

/// An install tree, a sysroot or an unpacked package has its own /usr/lib/debug.
template <Side side>
std::vector<Path<side>> debugFoldersAbove(const Path<side>& path) {
  std::vector<Path<side>> folders;
  for (Path<side> above = path; above.parent() != above;) {
    above = above.parent();
    folders.insert(folders.end(), {above, above / "lib/debug", above / "usr/lib/debug"});
  }
  return folders;
}

template <Side side>
std::string withoutRoot(const Path<side>& path) {
  return path.string().substr(path.root().size());
}

struct LocalElf {
  bool hasDebugInfo = false;
  LoadedSections sections = {};
};

std::optional<LocalElf> readLinks(const std::string& path) try {
  constexpr std::uint64_t maxSize = 16 << 20;
  LocalByteSource file(path);
  const std::vector<Section> sections = Headers(file).readSections(file);
  LocalElf elf{findSection(sections, ".debug_info") != nullptr};
  std::vector<const char*> names = {buildIdSection, debugLinkSection, dwzSection};
  // Each unit of split DWARF has a table of addresses, and names its file and folder in a string.
  if (findSection(sections, ".debug_addr") != nullptr)
    names.insert(names.end(), {".debug_str", ".debug_line_str"});
  for (const char* name : names) {
    const Section* section = findSection(sections, name);
    if (section == nullptr || section->size > maxSize) continue;
    elf.sections[name] = {
        *section, contentsOf(*section, file.read(section->offset, section->size).value_or(""))};
  }
  return elf;
} catch (const MalformedFile&) {
  return std::nullopt;
} catch (const RangeUnavailable&) {
  return std::nullopt;
}

/// Takes the first candidate that has debug information, and that build id if it has one at all.
std::optional<std::string> addFirst(const std::vector<std::string>& candidates,
                                    const std::string& idPath, const std::string& otherwise,
                                    DebugFiles& found) {
  for (const std::string& path : candidates) {
    const std::optional<LocalElf> elf = readLinks(path);
    if (!elf || (!elf->hasDebugInfo && !otherwise.empty())) continue;
    if (buildIdPathIn(elf->sections) != idPath) continue;
    found.files[idPath.empty() ? otherwise : idPath] = path;
    if (!idPath.empty() && path.ends_with("/" + idPath))
      found.folders.push_back(path.substr(0, path.size() - idPath.size()));
    return path;
  }
  return std::nullopt;
}

void addDwzFile(const std::string& holder, std::string_view link, DebugFiles& found) {
  const HostPath name(takeField(link, '\0'));
  const std::string idPath = pathForBuildId(link);
  if (idPath.empty()) return;
  std::vector<std::string> candidates = {HostPath(holder).parent() / name};
  for (const HostPath& folder : debugFoldersAbove(HostPath(holder)))
    candidates.insert(candidates.end(), {folder / withoutRoot(name), folder / idPath});
  addFirst(candidates, idPath, "", found);
}

void addSplitDwarf(const HostPath& program, const std::string& name, const LoadedSections& sections,
                   DebugFiles& found) {
  std::vector<HostPath> units;
  std::vector<HostPath> folders = {program.parent()};
  std::error_code absent;
  for (const char* section : {".debug_str", ".debug_line_str"}) {
    for (std::string_view rest = bytesOf(sections, section); !rest.empty();) {
      const std::string_view text = takeField(rest, '\0');
      if (text.ends_with(".dwo")) units.emplace_back(text);
      if (HostPath(text).isAbsolute() && fs::is_directory(HostPath(text), absent))
        folders.emplace_back(text);
    }
  }
  if (const std::string package = program.string() + ".dwp";
      !units.empty() && fs::is_regular_file(package, absent)) {
    found.files[name + ".dwp"] = package;
    return;
  }
  for (const HostPath& unit : units) {
    const std::string below = HostPath(withoutRoot(unit)).normal();
    const auto folder = std::ranges::find_if(
        folders, [&](const HostPath& one) { return fs::is_regular_file(one / unit, absent); });
    if (folder != folders.end() && !below.starts_with("..")) found.files[below] = *folder / unit;
  }
}

}  // namespace

template <Side side>
std::vector<std::string> debugFileCandidates(const Path<side>& path,
                                             const LoadedSections& sections) {
  const Path<side> folder = path.parent();
  const std::string link = debugLinkIn(sections);
  const std::string idPath = buildIdPathIn(sections);
  std::vector<std::string> candidates;
  if (!link.empty()) candidates = {folder / link, folder / ".debug" / link};
  for (const Path<side>& root : debugFoldersAbove(path)) {
    if (!idPath.empty()) candidates.push_back(root / idPath);
  }
  if (!link.empty())
    candidates.push_back(Path<side>("/usr/lib/debug") / withoutRoot(folder) / link);
  return candidates;
}

template std::vector<std::string> debugFileCandidates(const BoardPath&, const LoadedSections&);
template std::vector<std::string> debugFileCandidates(const HostPath&, const LoadedSections&);

void findDebugFiles(const std::string& path, const std::string& name, DebugFiles& found) {
  std::error_code absent;
  const HostPath real = fs::canonical(path, absent);
  std::string holder = real;
  std::optional<LocalElf> elf = readLinks(holder);
  if (elf && !elf->hasDebugInfo) {
    const std::string link = debugLinkIn(elf->sections);
    holder = addFirst(debugFileCandidates(real, elf->sections), buildIdPathIn(elf->sections),
                      link.empty() ? name : link, found)
                 .value_or("");
    elf = readLinks(holder);
  }
  if (!elf) return;
  addDwzFile(holder, bytesOf(elf->sections, dwzSection), found);
  addSplitDwarf(real, name, elf->sections, found);
}

}  // namespace cudap::elf
