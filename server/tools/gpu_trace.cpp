#include "server/tools/gpu_trace.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <boost/tokenizer.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/common/error.hpp"
#include "server/common/text.hpp"

namespace cudap::tools {
namespace {

std::vector<std::string> cellsOf(const std::string& line) {
  const boost::escaped_list_separator<char> noEscapes("", ",", "\"");
  const boost::tokenizer cells(line, noEscapes);
  return {cells.begin(), cells.end()};
}

/// nsys gives a column's unit behind its name, and nvprof in a row below.
class TraceColumns {
 public:
  explicit TraceColumns(const std::vector<std::string>& header) {
    for (const std::string& cell : header) {
      const std::size_t open = std::min(cell.find('('), cell.size());
      index_[std::string(trimmed(cell.substr(0, open)))] = units_.size();
      units_.push_back(open < cell.size() ? cell.substr(open + 1, cell.find(')') - open - 1) : "");
    }
  }

  [[nodiscard]] bool fits(const std::vector<std::string>& row) const {
    return row.size() == units_.size();
  }
  [[nodiscard]] bool lacksUnits() const { return units_.front().empty(); }
  void takeUnits(std::vector<std::string> row) {
    units_ = std::move(row);
    kilo_ = 1024;
  }

  [[nodiscard]] GpuWork workIn(const std::vector<std::string>& row) const {
    const auto cell = [&](const char* nsys, const char* nvprof) {
      const auto found = index_.contains(nsys) ? index_.find(nsys) : index_.find(nvprof);
      return found == index_.end() ? std::pair<std::string, std::string>()
                                   : std::pair(row[found->second], units_[found->second]);
    };
    GpuWork work{cell("Name", "Name").first};
    work.copy = work.name.starts_with("[CUDA ");
    work.start = scaled(cell("Start", "Start"));
    work.duration = scaled(cell("Duration", "Duration"));
    work.bytes = scaled(cell("Bytes", "Size"));
    work.stream = static_cast<int>(std::strtol(cell("Strm", "Stream").first.c_str(), nullptr, 10));
    if (work.copy) return work;
    // Old releases of nvprof number each launch, as in "saxpy(int) [112]".
    const std::size_t number = work.name.find_last_not_of("0123456789", work.name.size() - 2);
    if (work.name.ends_with(']') && number != std::string::npos && number > 0 &&
        work.name.compare(number - 1, 2, " [") == 0) {
      work.name.erase(number - 1);
    }
    work.grid = fmt::format("{},{},{}", cell("GrdX", "Grid X").first, cell("GrdY", "Grid Y").first,
                            cell("GrdZ", "Grid Z").first);
    work.block = fmt::format("{},{},{}", cell("BlkX", "Block X").first,
                             cell("BlkY", "Block Y").first, cell("BlkZ", "Block Z").first);
    return work;
  }

 private:
  /// In microseconds or bytes.
  [[nodiscard]] double scaled(const std::pair<std::string, std::string>& amount) const {
    static const std::map<std::string, double> times = {{"ns", 1e-3}, {"nsec", 1e-3}, {"us", 1},
                                                        {"ms", 1e3},  {"s", 1e6},     {"sec", 1e6}};
    static const std::map<std::string, int> sizes = {{"B", 0}, {"KB", 1}, {"MB", 2}, {"GB", 3}};
    const auto& [text, unit] = amount;
    const double number = std::strtod(text.c_str(), nullptr);
    if (text.empty() || !std::isfinite(number)) return 0;
    if (times.contains(unit)) return number * times.at(unit);
    if (sizes.contains(unit)) return number * std::pow(kilo_, sizes.at(unit));
    if (unit == "MiB") return number * (1 << 20);
    throw Error(Error::Kind::Board, fmt::format("The profiler's list has the unit \"{}\".", unit),
                "cudap does not know it; open the report in NVIDIA's viewer.");
  }

  std::map<std::string, std::size_t> index_;
  std::vector<std::string> units_;
  double kilo_ = 1000;
};

std::string durationText(double microseconds) {
  if (microseconds >= 1e6) return fmt::format("{:.2f} s", microseconds / 1e6);
  if (microseconds >= 1e3) return fmt::format("{:.2f} ms", microseconds / 1e3);
  return fmt::format("{:.2f} us", microseconds);
}

std::string sizeText(double bytes) {
  if (bytes >= 1e9) return fmt::format("{:.2f} GB", bytes / 1e9);
  if (bytes >= 1e6) return fmt::format("{:.2f} MB", bytes / 1e6);
  return bytes >= 1e3 ? fmt::format("{:.2f} kB", bytes / 1e3) : fmt::format("{:.0f} B", bytes);
}

}  // namespace

void readGpuTrace(std::istream& csv, const std::function<void(const GpuWork&)>& take) {
  std::optional<TraceColumns> columns;
  for (std::string line; std::getline(csv, line);) {
    std::vector<std::string> row = cellsOf(std::string(trimmed(line)));
    if (row.size() > 2 && row[0].starts_with("Start")) {
      columns.emplace(row);
    } else if (!columns || !columns->fits(row)) {
      continue;
    } else if (columns->lacksUnits()) {
      columns->takeUnits(std::move(row));
    } else {
      take(columns->workIn(row));
    }
  }
}

void GpuTotals::add(const GpuWork& work) {
  Total& total = (work.copy ? copies_ : kernels_)[work.name];
  total.duration += work.duration;
  total.bytes += work.bytes;
  ++total.calls;
  duration_ += work.duration;
}

std::string GpuTotals::tables() const { return table(kernels_, false) + table(copies_, true); }

std::string GpuTotals::table(const Totals& totals, bool copies) const {
  constexpr std::size_t mostRows = 10;
  constexpr std::size_t longestName = 100;
  constexpr std::string_view layout = "{:>6} {:>10} {:>8} {:>10}  {}\n";
  if (totals.empty()) return copies ? "\nNo copies.\n" : "\nNo kernels.\n";
  std::vector<std::pair<std::string, Total>> rows(totals.begin(), totals.end());
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return row.second.duration; });

  std::string text = '\n' + fmt::format(layout, "Share", "Time", "Calls",
                                        copies ? "Size" : "Average", copies ? "Copy" : "Kernel");
  for (const auto& [name, total] : std::span(rows).first(std::min(rows.size(), mostRows))) {
    text += fmt::format(
        layout, fmt::format("{:.1f}%", duration_ > 0 ? 100 * total.duration / duration_ : 0),
        durationText(total.duration), total.calls,
        copies ? sizeText(total.bytes)
               : durationText(total.duration / static_cast<double>(total.calls)),
        name.size() > longestName ? name.substr(0, longestName) + "..." : name);
  }
  if (rows.size() > mostRows) text += fmt::format("and {} more\n", rows.size() - mostRows);
  return text;
}

Timeline::Timeline(std::ostream& out) : out_(out) {
  out_ << R"({"traceEvents":[)" << '\n'
       << R"({"ph":"M","name":"process_name","pid":1,"args":{"name":"GPU"}})";
}

void Timeline::add(const GpuWork& work) {
  using nlohmann::json;
  const auto write = [this](const json& event) {
    out_ << ",\n" << event.dump(-1, ' ', false, json::error_handler_t::replace);
  };
  // Thread 1 would be taken for the process's main thread.
  const auto [track, added] = tracks_.emplace(work.stream, tracks_.size() + 2);
  if (added) {
    write({{"ph", "M"},
           {"name", "thread_name"},
           {"pid", 1},
           {"tid", track->second},
           {"args", {{"name", fmt::format("Stream {}", work.stream)}}}});
  }
  write({{"ph", "X"},
         {"name", work.name},
         {"cat", work.copy ? "copy" : "kernel"},
         {"pid", 1},
         {"tid", track->second},
         {"ts", work.start},
         {"dur", work.duration},
         {"args", work.copy ? json{{"bytes", std::llround(work.bytes)}}
                            : json{{"grid", work.grid}, {"block", work.block}}}});
}

void Timeline::finish() { out_ << "\n]}\n" << std::flush; }

}  // namespace cudap::tools
