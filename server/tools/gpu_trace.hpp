#pragma once

#include <functional>
#include <istream>
#include <map>
#include <ostream>
#include <string>

// The GPU's work, as nsys and nvprof list it in CSV. It is read as a stream, for it can be long.
namespace cudap::tools {

struct GpuWork {
  std::string name;
  /// A copy or a memset, and not a kernel.
  bool copy = false;
  /// In microseconds.
  double start = 0;
  double duration = 0;
  double bytes = 0;
  int stream = 0;
  /// As "4,1,1"; empty for a copy.
  std::string grid = {};
  std::string block = {};
};

/// Skips what is not part of the table. Throws an Error for a unit that it does not know.
void readGpuTrace(std::istream& csv, const std::function<void(const GpuWork&)>& take);

/// The time that each kernel, and each kind of copy, took in all.
class GpuTotals {
 public:
  void add(const GpuWork& work);
  [[nodiscard]] bool empty() const { return kernels_.empty() && copies_.empty(); }
  /// The costliest of each, as text.
  [[nodiscard]] std::string tables() const;

 private:
  struct Total {
    double duration = 0;
    double bytes = 0;
    long calls = 0;
  };
  using Totals = std::map<std::string, Total>;
  [[nodiscard]] std::string table(const Totals& totals, bool copies) const;

  Totals kernels_;
  Totals copies_;
  double duration_ = 0;
};

/// Writes the Trace Event Format, which Perfetto opens, with a track for each stream.
class Timeline {
 public:
  explicit Timeline(std::ostream& out);
  void add(const GpuWork& work);
  void finish();

 private:
  std::ostream& out_;
  /// For each stream, its thread id in the file.
  std::map<int, std::size_t> tracks_;
};

}  // namespace cudap::tools
