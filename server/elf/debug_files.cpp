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
  return fs::path(stringAt(bytesOf(sections, debugLinkSection), 0)).filename();
}

/// An install tree, a sysroot or an unpacked package has its own /usr/lib/debug.
std::vector<fs::path> debugFoldersAbove(const fs::path& path) {
  std::vector<fs::path> folders;
  for (fs::path above = path; above.has_relative_path();) {
    above = above.parent_path();
    folders.insert(folders.end(), {above, above / "lib/debug", above / "usr/lib/debug"});
  }
  return folders;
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
  const fs::path name = takeField(link, '\0');
  const std::string idPath = pathForBuildId(link);
  if (idPath.empty()) return;
  std::vector<std::string> candidates = {fs::path(holder).parent_path() / name};
  for (const fs::path& folder : debugFoldersAbove(holder))
    candidates.insert(candidates.end(), {folder / name.relative_path(), folder / idPath});
  addFirst(candidates, idPath, "", found);
}

void addSplitDwarf(const fs::path& program, const std::string& name, const LoadedSections& sections,
                   DebugFiles& found) {
  std::vector<fs::path> units;
  std::vector<fs::path> folders = {program.parent_path()};
  std::error_code absent;
  for (const char* section : {".debug_str", ".debug_line_str"}) {
    for (std::string_view rest = bytesOf(sections, section); !rest.empty();) {
      const std::string_view text = takeField(rest, '\0');
      if (text.ends_with(".dwo")) units.emplace_back(text);
      if (text.starts_with('/') && fs::is_directory(text, absent)) folders.emplace_back(text);
    }
  }
  if (const std::string package = program.string() + ".dwp";
      !units.empty() && fs::is_regular_file(package, absent)) {
    found.files[name + ".dwp"] = package;
    return;
  }
  for (const fs::path& unit : units) {
    const std::string below = unit.relative_path().lexically_normal();
    const auto folder = std::ranges::find_if(
        folders, [&](const fs::path& one) { return fs::is_regular_file(one / unit, absent); });
    if (folder != folders.end() && !below.starts_with("..")) found.files[below] = *folder / unit;
  }
}

}  // namespace

std::vector<std::string> debugFileCandidates(const std::string& path,
                                             const LoadedSections& sections) {
  const fs::path folder = fs::path(path).parent_path();
  const std::string link = debugLinkIn(sections);
  const std::string idPath = buildIdPathIn(sections);
  std::vector<std::string> candidates;
  if (!link.empty()) candidates = {folder / link, folder / ".debug" / link};
  for (const fs::path& root : debugFoldersAbove(path)) {
    if (!idPath.empty()) candidates.push_back(root / idPath);
  }
  if (!link.empty()) candidates.push_back("/usr/lib/debug" / folder.relative_path() / link);
  return candidates;
}

void findDebugFiles(const std::string& path, const std::string& name, DebugFiles& found) {
  std::error_code absent;
  const std::string real = fs::canonical(path, absent);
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
