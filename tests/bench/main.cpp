// `./dev bench`: the time to the first stop, with and without something that should not add much.
#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "support/board.hpp"
#include "support/client.hpp"
#include "support/relay.hpp"

namespace cudap::test {
namespace {

constexpr int runs = 5;
constexpr std::chrono::milliseconds roundTrip{20};

/// From the start of cudap to the stop at a breakpoint, with its stack.
double secondsToFirstStop(const Board& board, Json configuration, const fs::path& source,
                          int line) {
  const Relay relay(board.port(), roundTrip);
  configuration.update(
      {{"board", fmt::format("board:{}", relay.port())}, {"sshConfig", board.sshConfig()}});
  const auto start = std::chrono::steady_clock::now();
  Client client;
  client.launch(configuration);
  client.setBreakpoints(source, {line});
  client.request("configurationDone");
  if (client.awaitStop().top.line != line) throw std::runtime_error("it stopped elsewhere");
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  client.request("disconnect");
  client.awaitEnd();
  return taken.count();
}

/// The first run, which copies files and fills caches, does not count.
double medianOf(const char* label, const std::function<double()>& measure) {
  measure();
  std::vector<double> times(runs);
  std::ranges::generate(times, measure);
  std::sort(times.begin(), times.end());
  fmt::print("  {:<52}{:6.2f} s  ({:.2f} to {:.2f})\n", label, times[runs / 2], times.front(),
             times.back());
  return times[runs / 2];
}

bool unchangedSources(const Board& board) {
  fmt::print("A sync with nothing to copy\n");
  const fs::path folder = board.host() / "tree";
  for (int i = 0; i < 10'000; ++i)
    writeFile(folder / fmt::format("src/module{}/file{}.cpp", i / 50, i), "// text\n");
  const fs::path source = sourcePath("docs/examples/saxpy_host.cpp");
  const auto time = [&](const char* label, Json more) {
    more["program"] = builtProgram("saxpy_host");
    return medianOf(label, [&] {
      return secondsToFirstStop(board, more, source, lineWith(source, "// The first"));
    });
  };
  const double plain = time("no sync", Json::object());
  const double added = time("10,000 unchanged files", {{"build", {{"sync", folder}}}}) - plain;
  fmt::print("  It adds {:.2f} s; the target is under 1 s.\n", added);
  return added < 1;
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

bool largeLibrary(const Board& board) {
  fmt::print("A breakpoint in a plug-in, beside a library with {} MB of debug information\n",
             makeFramework(board) / 1'000'000);
  const fs::path source = board.home() / "mine.c";
  writeFile(source, "int mine(void) {\n  return 1;\n}\n");
  writeFile(
      board.home() / "host.c",
      "#include <dlfcn.h>\nint main(int count, char** names) {\n  void* last;\n"
      "  for (int i = 1; i < count; ++i) if (!(last = dlopen(names[i], RTLD_NOW))) return 9;\n"
      "  return ((int (*)(void)) dlsym(last, \"mine\"))();\n}\n");
  board.shell("cc -g -shared -fPIC mine.c -o lib/libmine.so && cc host.c -o host");
  const auto time = [&](const char* label, const std::vector<std::string>& loaded,
                        const std::vector<std::string>& libraries) {
    const Json configuration = {
        {"boardProgram", "~/host"}, {"args", loaded}, {"libraries", libraries}};
    return medianOf(label, [&] { return secondsToFirstStop(board, configuration, source, 2); });
  };
  const double without = time("without that library", {"libmine.so"}, {});
  time("with it", {"libframework.so", "libmine.so"}, {});
  const double ratio =
      time("with it, and with \"libraries\"", {"libframework.so", "libmine.so"}, {"libmine*"}) /
      without;
  fmt::print("  That is {:.2f} times as long as without it; the target is 1.5 at most.\n", ratio);
  return ratio <= 1.5;
}

}  // namespace
}  // namespace cudap::test

int main() try {
  using namespace cudap::test;
  const Board board({.cuda = haveCuda()});
  fmt::print(
      "To the first stop, with {} on a loopback board behind a {} ms round trip. Median of {}, and "
      "range.\n",
      haveCuda() ? "cuda-gdb" : "gdb", roundTrip.count(), runs);
  const bool synced = unchangedSources(board);
  return largeLibrary(board) && synced ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "The benchmark failed: %s\n", error.what());
  return 1;
}
