#include "server/tools/memcheck/checker_log.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include <fmt/ranges.h>

#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::tools {
namespace {

/// Holds the offsets of "file:line" within a line of the log.
struct PlaceInLine {
  std::size_t start;
  std::size_t colon;
  std::size_t end;
};

/// Newer tools write "at f()+0x10 in FILE:6", and older ones "at 0x10 in FILE:6:f()" and
/// "Device Frame:FILE:6:f()".
std::optional<PlaceInLine> placeIn(const std::string& line) {
  for (std::size_t colon = line.find(':'); colon != std::string::npos;
       colon = line.find(':', colon + 1)) {
    const std::size_t end = std::min(line.find_first_not_of("0123456789", colon + 1), line.size());
    if (end == colon + 1 || (end < line.size() && line[end] != ':' && line[end] != ' ')) continue;
    // A folder's name may hold " in " too.
    for (const std::string_view lead : {" in /", "Frame:/"}) {
      const std::size_t at = line.rfind(lead, colon);
      if (at != std::string::npos) return PlaceInLine{at + lead.size() - 1, colon, end};
    }
    for (const std::string_view lead : {" in ", "Frame:"}) {
      const std::size_t at = line.rfind(lead, colon);
      if (at != std::string::npos && at + lead.size() < colon)
        return PlaceInLine{at + lead.size(), colon, end};
    }
  }
  return std::nullopt;
}

bool isRemark(std::string_view headline) {
  if (contains(headline, "Race reported") || contains(headline, "hazard detected")) return false;
  constexpr std::array leads = {
      "Error",    "Warning",          "Internal",        "Target application",
      "Tracking", "No CUDA-MEMCHECK", "This tool is dep"};
  return std::ranges::any_of(leads, [&](const char* lead) { return headline.starts_with(lead); });
}

class CheckerLogReader {
 public:
  explicit CheckerLogReader(const config::SourceMap& sourceMap) : sourceMap_(sourceMap) {}

  /// A record is a headline and the indented lines below it.
  void take(std::vector<std::string> record) {
    if (record.empty() || record[0] == "COMPUTE-SANITIZER" || record[0] == "CUDA-MEMCHECK") return;
    if (contains(record[0], " SUMMARY: ")) {
      log.summaries.push_back(record[0]);
    } else if (isRemark(record[0])) {
      if (std::ranges::find(log.remarks, record[0]) == log.remarks.end())
        log.remarks.push_back(record[0]);
    } else {
      addFinding(record);
    }
  }

  CheckerLog log;

 private:
  /// Makes the paths local, and returns the innermost place that is in the user's own files.
  std::string localise(std::vector<std::string>& record) const {
    std::string first;
    std::string own;
    for (std::string& line : record) {
      const std::optional<PlaceInLine> at = placeIn(line);
      if (!at) continue;
      const HostPath file = sourceMap_.toLocal(line.substr(at->start, at->colon - at->start));
      const std::string place = file.native() + line.substr(at->colon, at->end - at->colon);
      line.replace(at->start, at->end - at->start, place);
      if (first.empty()) first = place;
      if (own.empty() && !file.string().starts_with("/usr/") && transport::statHostFile(file))
        own = place;
    }
    return own.empty() ? first : own;
  }

  void addFinding(std::vector<std::string>& record) {
    constexpr int mostDetails = 4;
    CheckerFinding finding{localise(record), record[0]};
    std::string identity = finding.place + record[0];
    int details = 0;
    for (const std::string& line : std::span(record).subspan(1)) {
      if (contains(line, "Frame:") || line.starts_with("Saved host") || ++details > mostDetails)
        break;
      if (line.starts_with("at ")) {
        if (!finding.place.empty() && contains(line, finding.place)) continue;
        identity += line;
      }
      const bool continues =
          line.starts_with("at ") || line.starts_with("by ") || line.starts_with("and ");
      finding.message += (continues ? " " : "; ") + line;
    }
    const auto [known, added] = indexOf_.emplace(identity, log.findings.size());
    if (added) {
      log.findings.push_back(std::move(finding));
    } else {
      ++log.findings[known->second].count;
    }
  }

  const config::SourceMap& sourceMap_;
  std::map<std::string, std::size_t> indexOf_;
};

}  // namespace

CheckerLog readCheckerLog(std::istream& text, const config::SourceMap& sourceMap) {
  constexpr std::string_view prefix = "=========";
  CheckerLogReader reader(sourceMap);
  std::vector<std::string> record;
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with(prefix)) continue;
    const std::string_view rest = std::string_view(line).substr(prefix.size());
    if (!rest.starts_with("    ")) reader.take(std::exchange(record, {}));
    if (!trimmed(rest).empty()) record.emplace_back(trimmed(rest));
  }
  reader.take(record);
  return std::move(reader.log);
}

std::string whyUnchecked(const CheckerLog& log) {
  const std::string remarks = fmt::format("{}", fmt::join(log.remarks, "\n"));
  if (contains(remarks, "debugging features are disabled") ||
      contains(remarks, "nitialization error") || contains(remarks, "nitialization failed")) {
    return "The account may not debug the GPU. On JetPack 5 or later, run `sudo usermod -aG debug "
           "$USER` on the board; on JetPack 4, set \"sudo\" to true.";
  }
  if (contains(remarks, "not supported"))
    return "This tool does not suit the GPU. Name the one of the board's own JetPack with --with.";
  if (contains(remarks, "before first instrumented API call")) {
    return "The program ended before it used CUDA. Check with `cudap run` that it works, and with "
           "`cudap doctor` that the board has a driver.";
  }
  if (log.summaries.empty() && log.findings.empty())
    return "The tool gave no verdict. Check with `cudap run` that the program ends by itself.";
  return "";
}

}  // namespace cudap::tools
