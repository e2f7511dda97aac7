#include <fmt/core.h>

#include "bench/parts.hpp"

namespace cudap::test {
namespace {

double timeToStop(const Board& board, const Json& configuration, const fs::path& source, int line) {
  const auto start = [&] {
    auto trial = std::make_unique<Trial>(board, Contender::Cudap, usualDelay, configuration);
    trial->runTo(source, line);
    return trial;
  };
  return firstStopOf(start).milliseconds;
}

void timeUnchangedSources(const Bench& bench) {
  const fs::path folder = bench.board.host() / "tree";
  for (int i = 0; i < 10'000; ++i)
    writeFile(folder / fmt::format("src/module{}/file{}.cpp", i / 50, i), "// text\n");
  const auto time = [&](Json more) {
    more["program"] = bench.workload.program;
    return timeToStop(bench.board, more, bench.workload.source, bench.workload.firstLine);
  };
  bench.scores.add("What `build.sync` of 10,000 unchanged files adds",
                   time({{"build", {{"sync", folder}}}}) - time(Json::object()), "ms", 1000);
}

/// Copies of one object that is nothing but types.
std::uintmax_t makeFramework(const Board& board) {
  std::string types;
  for (int i = 0; i < 50'000; ++i)
    types +=
        fmt::format("struct T{0} {{ int a{0}, b{0}; float c{0}, d{0}; struct T{0}* next; }};\n", i);
  writeFile(board.home() / "types.c", types);
  board.shell(
      "cc -c -g -fno-eliminate-unused-debug-types -fPIC types.c && "
      "cc -shared $(yes types.o | head -n $((320000000 / $(size -A types.o | awk '$1 == "
      "\".debug_info\" { print $2 }') + 1))) -o lib/libframework.so");
  return fs::file_size(board.home() / "lib/libframework.so");
}

void timeLargeLibrary(const Bench& bench) {
  const Board& board = bench.board;
  const std::uintmax_t megabytes = makeFramework(board) / 1'000'000;
  const fs::path source = board.home() / "mine.c";
  writeFile(source, "int mine(void) {\n  return 1;\n}\n");
  writeFile(
      board.home() / "host.c",
      "#include <dlfcn.h>\nint main(int count, char** names) {\n  void* last;\n"
      "  for (int i = 1; i < count; ++i) if (!(last = dlopen(names[i], RTLD_NOW))) return 9;\n"
      "  return ((int (*)(void)) dlsym(last, \"mine\"))();\n}\n");
  board.shell("cc -g -shared -fPIC mine.c -o lib/libmine.so && cc host.c -o host");
  const auto time = [&](const std::vector<std::string>& loaded,
                        const std::vector<std::string>& libraries) {
    return timeToStop(
        board, {{"boardProgram", "~/host"}, {"args", loaded}, {"libraries", libraries}}, source, 2);
  };
  const double alone = time({"libmine.so"}, {});
  bench.scores.note(
      fmt::format("First stop in a plug-in beside {} MB of debug information, to without",
                  megabytes),
      time({"libframework.so", "libmine.so"}, {}) / alone, "×");
  bench.scores.add("The same with `libraries`",
                   time({"libframework.so", "libmine.so"}, {"libmine*"}) / alone, "×", 1.5);
}

}  // namespace

void timeLargeProjects(const Bench& bench) {
  timeUnchangedSources(bench);
  timeLargeLibrary(bench);
}

}  // namespace cudap::test
