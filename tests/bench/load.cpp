#include <numeric>

#include <fmt/core.h>

#include "bench/parts.hpp"

namespace cudap::test {
namespace {

constexpr int hotHits = 3000;

constexpr const char* loadProgram = R"(#include <functional>
#include <Eigen/Core>

volatile long work;

void measure(const Eigen::Vector3d& point) {{
  work = point.size();
}}

int main() {{
  const std::function<void()> callback = [] {{
    work = 1;
  }};
  const Eigen::Matrix3d turn = Eigen::Matrix3d::Identity();
  const Eigen::Vector3d point(1, 2, 3);
  callback();  // @function
  measure(turn * point + point);  // @eigen
  for (int i = 0; i < {0}; ++i)  // @loop
    work = i;  // @hot
  return 0;  // @end
}}
)";

constexpr const char* loaderProgram = R"(#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char** words) {
  char path[999];
  for (int i = 0; i < atoi(words[1]); ++i) {  // @first
    snprintf(path, sizeof path, "%s%d", words[2], i);
    if (!dlopen(path, RTLD_NOW)) abort();
  }
  return 0;  // @loaded
}
)";

/// Returns the CPU time that cuda-gdb takes meanwhile, in milliseconds.
double debuggerTimeOf(const Board& board, const std::function<void()>& action) {
  const std::vector<RunningProcess> processes = board.processes();
  const auto gdb = std::ranges::find(processes, "cuda-gdb", &RunningProcess::name);
  if (gdb == processes.end()) throw std::runtime_error("the board has no cuda-gdb");
  const auto now = [&] { return std::stod(readFile(fmt::format("/proc/{}/schedstat", gdb->pid))); };
  const double before = now();
  action();
  return (now() - before) / 1e6;
}

double debuggerTimeOfStep(const Board& board, Trial& trial) {
  trial.step();
  return medianOf(21, [&] { return Cost{debuggerTimeOf(board, [&] { trial.step(); })}; })
      .milliseconds;
}

void continueToStop(Trial& trial) {
  trial.client.request("continue", {{"threadId", trial.view.thread}});
  trial.client.event("stopped");
}

void measureManyBreakpoints(const Bench& bench) {
  const Workload workload(bench.board.host() / "lines", {.unusedLines = 2000});
  const std::unique_ptr<Trial> trial =
      startWorkload(bench.board, Contender::Cudap, usualDelay, workload);
  const double one = debuggerTimeOfStep(bench.board, *trial);
  std::vector<int> lines(2000);
  std::iota(lines.begin(), lines.end(), workload.firstUnusedLine);
  lines.back() = workload.firstLine;
  trial->client.setBreakpoints(workload.source, lines);
  const double many = debuggerTimeOfStep(bench.board, *trial);
  bench.scores.add(
      fmt::format(
          "gdb's time for a step with 2,000 breakpoints and with one: {:.1f} ms, to {:.1f} ms",
          many, one),
      many / one, "×", 2);
}

void measureManyThreads(const Bench& bench) {
  const Workload workload(bench.board.host() / "threads", {.threads = 500});
  const auto timeOfBareGdb = [&](int steps) {
    std::string commands = fmt::format("-break-insert {}\n-exec-run\n", workload.firstLine);
    for (int i = 0; i < steps; ++i) commands += "-exec-next\n-thread-info\n";
    const fs::path script = workload.program.string() + ".mi";
    writeFile(script, commands);
    return millisecondsOf([&] {
      run({"sh", "-c", R"("$0" -nx -q -i=mi2 "$1" <"$2" >/dev/null)", cudaGdb(), workload.program,
           script});
    });
  };
  const double bare = (timeOfBareGdb(41) - timeOfBareGdb(1)) / 40;
  const std::unique_ptr<Trial> trial = startWorkload(bench.board, Contender::Cudap, {}, workload);
  const double ours =
      medianOf(21, [&] { return costOf(trial->relay, [&] { trial->step(); }); }).milliseconds;
  bench.scores.add(
      fmt::format(
          "A step with 500 threads, in {:.0f} ms, to gdb's step and thread list in {:.0f} ms", ours,
          bare),
      ours / bare, "×", 1);
}

struct LoadProgram {
  explicit LoadProgram(const Bench& chosen) : bench(chosen) {
    writeFile(source, fmt::format(fmt::runtime(loadProgram), hotHits));
    run({CUDAP_COMPILER, "-g", "-I/usr/include/eigen3", source, "-o", folder / "load"});
  }

  [[nodiscard]] std::unique_ptr<Trial> runTo(const char* mark) const {
    auto trial = std::make_unique<Trial>(bench.board, Contender::Cudap, usualDelay,
                                         Json{{"program", folder / "load"}});
    trial->runTo(source, lineWith(source, mark));
    return trial;
  }

  [[nodiscard]] Json at(const char* mark, Json more = Json::object()) const {
    more["line"] = lineWith(source, mark);
    return more;
  }

  const Bench& bench;
  Scratch folder;
  fs::path source = folder / "load.cpp";
};

void measureLibraries(const Bench& bench) {
  const Scratch folder;
  const fs::path source = folder / "loader.c";
  writeFile(source, loaderProgram);
  writeFile(folder / "part.c", "int part(int n) { return n + 1; }\n");
  run({"gcc", "-g", "-shared", "-fPIC", "-nostdlib", folder / "part.c", "-o", folder / "part"});
  for (int i = 0; i < 200; ++i) fs::copy_file(folder / "part", folder / fmt::format("part{}", i));
  const auto timeWith = [&](int libraries) {
    const Json arguments = {std::to_string(libraries), folder / "part"};
    const auto attempt = [&] {
      Trial trial(bench.board, Contender::Cudap, usualDelay,
                  {{"program", folder / "loader"}, {"args", arguments}});
      trial.runTo(source, lineWith(source, "@first"));
      trial.client.setBreakpoints(source, {lineWith(source, "@loaded")});
      return Cost{debuggerTimeOf(bench.board, [&] { continueToStop(trial); })};
    };
    return medianOf(5, attempt).milliseconds;
  };
  // Ubuntu builds glibc with probes that tell gdb which library is new, as conda-forge does.
  // With Debian's, gdb reads the whole list twice for each.
  const std::string root = toolPath("cuda/x86_64-conda-linux-gnu/sysroot");
  for (const bool hasProbes : {true, false}) {
    const std::string old = fmt::format(
        "--sysroot={0} -B{0}/usr/lib64 -L{0}/lib64 -Wl,-rpath,{0}/lib64,--disable-new-dtags "
        "-Wl,--dynamic-linker={0}/lib64/ld-linux-x86-64.so.2",
        root);
    run({"sh", "-c", R"(gcc -g $0 "$1" -o "$2" -ldl)", hasProbes ? old : "", source,
         folder / "loader"});
    const double few = timeWith(50);
    const double many = timeWith(200);
    const std::string what = fmt::format(
        "gdb's time for 200 calls of `dlopen` and for 50, with {}: {:.0f} ms, to {:.0f} ms",
        hasProbes ? "glibc's probes" : "none", many, few);
    if (hasProbes) bench.scores.add(what, many / few, "×", 6);
    if (!hasProbes) bench.scores.note(what, many / few, "×", 6);
  }
}

void measureHotLine(const LoadProgram& program) {
  const auto rateWith = [&](const Json& more) {
    const Cost cost = medianOf(3, [&] {
      const std::unique_ptr<Trial> trial = program.runTo("@loop");
      trial->client.set("setBreakpoints", {program.at("@hot", more), program.at("@end")},
                        {{"path", program.source}});
      return costOf(trial->relay, [&] { continueToStop(*trial); });
    });
    return hotHits / cost.milliseconds * 1000;
  };
  const double condition = rateWith({{"condition", "i < 0"}});
  for (const auto& [name, more] : std::vector<std::pair<const char*, Json>>{
           {"hit count", {{"hitCondition", "1000000"}}}, {"logpoint", {{"logMessage", "{i}"}}}}) {
    const double rate = rateWith(more);
    program.bench.scores.add(
        fmt::format("The time of a {}'s hit, at {:.0f} a second, to a condition's, at {:.0f}", name,
                    rate, condition),
        condition / rate, "×", 2);
  }
}

void measureStepsIn(const LoadProgram& program) {
  for (const auto& [mark, name] :
       {std::pair("@function", "`std::function`"), {"@eigen", "Eigen"}}) {
    // A run's first Step In is the dearest, since it also checks the program's file.
    const Cost cost = medianOf(3, [&] {
      const std::unique_ptr<Trial> trial = program.runTo(mark);
      const Cost one = costOf(trial->relay, [&] {
        trial->client.request("stepIn", {{"threadId", trial->view.thread}});
        const int thread = trial->client.event("stopped").at("threadId");
        trial->view.top = trial->client.stack(thread).front();
      });
      if (trial->view.top.path != program.source || trial->view.top.name == "main")
        throw std::runtime_error("a Step In has missed its function");
      return one;
    });
    program.bench.scores.addRoundTrips(fmt::format("A run's first Step In, through {}", name), cost,
                                       3, 3);
  }
}

}  // namespace

void measureLoad(const Bench& bench) {
  measureManyBreakpoints(bench);
  measureManyThreads(bench);
  measureLibraries(bench);
  const LoadProgram program(bench);
  measureHotLine(program);
  measureStepsIn(program);
}

}  // namespace cudap::test
