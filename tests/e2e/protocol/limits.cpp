// Input past each limit. cudap runs under resource limits, so it dies if it spends much memory or
// CPU time on such input.
#include <csignal>
#include <limits>

#include <sys/resource.h>

#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

constexpr int hugeCount = std::numeric_limits<int>::max();

/// RLIMIT_AS misses small allocations, whose space AddressSanitizer reserves at start. This caps
/// them.
Environment sanitizerCap(int mebibytes) {
  // The sanitized program takes about 210 MiB before it reads anything.
  constexpr int idle = 240;
  return {{"ASAN_OPTIONS",
           "quarantine_size_mb=8:hard_rss_limit_mb=" + std::to_string(mebibytes + idle)}};
}

/// Lets a process that runs already grow by so much, and use 20 s of CPU time in all.
void capGrowth(int pid, rlim_t mebibytes) {
  const std::string status = readFile("/proc/" + std::to_string(pid) + "/status");
  const rlim_t size =
      (std::stoull(status.substr(status.find("VmSize:") + 7)) << 10U) + (mebibytes << 20U);
  const rlimit memory{size, size};
  const rlimit time{20, 20};
  REQUIRE(::prlimit(pid, RLIMIT_AS, &memory, nullptr) == 0);
  REQUIRE(::prlimit(pid, RLIMIT_CPU, &time, nullptr) == 0);
}

}  // namespace

TEST_CASE("limits: an endless message or header is refused unread") {
  for (const auto& [start, cause] : {std::pair{"Content-Length: 16777217\r\n\r\n", "16 MiB"},
                                     {"Content-Length: 9999999999\r\n\r\n", "16 MiB"},
                                     {"Content-Length: 2\r\nX: ", "header does not end"}}) {
    Client client(sanitizerCap(8));
    client.initialize();
    capGrowth(client.process().pid(), 8);
    client.sendRaw(start + std::string(std::size_t{32} << 20U, 'x'));
    CHECK(client.awaitEnd() == 1);
    CHECK_HAS(client.errors(), cause);
  }
}

TEST_CUSTOM_SETUP("limits: requests past a limit are refused or paged and the run goes on") {
  Rig rig(Setup::PlainGdb, {}, sanitizerCap(64));
  Client& client = rig.client;
  const Stop stop = rig.runTo("values.cpp", "@call");
  capGrowth(client.process().pid(), 64);

  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  client.sendRaw(dap::frame(R"({"arguments": )" + deep +
                            R"(, "seq": 901, "type": "request", "command": "threads"})"),
                 {901});
  CHECK_HAS(client.failureOf(901), "nested more than 128");

  const Variable image = client.evaluate("image");
  for (const int count : {(16 << 20) + 1, hugeCount}) {
    CHECK_HAS(
        client.expectError("readMemory", {{"memoryReference", image.memory}, {"count", count}}),
        "16 MiB");
  }
  CHECK_HAS(client.expectError("cudap/buffer", {{"expression", "primes,2147483647"}}), "64 MiB");
  for (const char* key : {"instructionCount", "instructionOffset"}) {
    CHECK_HAS(client.expectError("disassemble", {{"memoryReference", "0x10"}, {key, hugeCount}}),
              "10,000");
  }
  for (const Variable& array : {image, client.evaluate("primes,2147483647")}) {
    for (const int count : {0, hugeCount}) {
      const Variables ranges = client.children(array.reference, {{"count", count}});
      CHECK(ranges.size() <= 1000);
      CHECK_HAS(ranges.at(0).name, "..");
    }
    CHECK(client.children(array.reference, {{"start", hugeCount}, {"count", hugeCount}}).empty());
  }
  CHECK(client.stack(stop.thread, 0, hugeCount).size() == 1);
  CHECK(client.stack(stop.thread, hugeCount, hugeCount).empty());

  CHECK(client.resume("next").top.line == lineOf("values.cpp", "@after-call"));
  rig.finish();
}

TEST_CUSTOM_SETUP("limits: an oversized MI record fails only its request") {
  Rig rig(Setup::Local, {}, sanitizerCap(256));
  Client& client = rig.client;
  const fs::path gdb = rig.board.host() / "gdb";
  writeFile(gdb, R"(#!/bin/sh
/usr/bin/gdb "$@" | while IFS= read -r line; do
  printf %s "$line"
  case $line in
    *'^done,value="1001"') printf ',long="' && head -c 400M /dev/zero && printf '"' ;;
    *'^done,value="1002"') printf ,deep= && head -c 1M /dev/zero | tr '\0' '[' ;;
  esac
  echo
done
)",
            true);
  // The log is on, since the logger must not keep the record in memory either.
  rig.runTo("values.cpp", "@call", {{"debuggerPath", gdb}, {"logFile", "/dev/null"}});
  capGrowth(client.process().pid(), 256);
  const auto refusalOf = [&](const std::string& number) {
    return client.expectError("evaluate",
                              {{"expression", "-exec -data-evaluate-expression " + number}});
  };
  CHECK_HAS(refusalOf("1001"), "larger than 64 MiB");
  CHECK_HAS(refusalOf("1002"), "nested more than 256 deep");
  CHECK(client.evaluate("count").value == "7");
  rig.finish();
}

TEST_CUSTOM_SETUP("limits: a request past 10000 unanswered ones is refused") {
  Rig rig(Setup::PlainGdb, {}, sanitizerCap(256));
  Client& client = rig.client;
  rig.runTo("values.cpp", "@call");
  capGrowth(client.process().pid(), 256);
  // This keeps gdb from answering the requests that follow.
  client.send("evaluate", {{"expression", "-exec shell sleep 1000"}});
  std::string requests;
  for (int seq = 1000; seq < 11'009; ++seq) {
    requests += dap::frame(R"({"type":"request","command":"loadedSources","seq":)" +
                           std::to_string(seq) + "}");
  }
  client.sendRaw(requests);
  // The test reads the pipe itself and kills cudap, since parsing 10,000 responses would be slow.
  const std::string output = readUpTo(client.process(), R"("request_seq":11008)");
  CHECK(occurrences(output, R"("request_seq")") == 10);
  CHECK(occurrences(output, R"("message":"10,000 requests are waiting)") == 10);
  ::kill(client.process().pid(), SIGKILL);
  rig.awaitCleanBoard();
}

TEST_CUSTOM_SETUP("limits: a program that prints to an editor that does not read is held up") {
  Rig rig(Setup::PlainGdb, {}, sanitizerCap(64));
  rig.start("talk.cpp", {}, {{"args", {"flood"}}});
  rig.client.awaitOutput("0001\n");
  capGrowth(rig.client.process().pid(), 64);
  const std::string counts = "/proc/" + std::to_string(rig.pidOf("talk")) + "/io";
  std::string last;
  int unchanged = 0;
  waitUntil(
      [&] {
        const std::string now = readFile(counts);
        unchanged = std::exchange(last, now) == now ? unchanged + 1 : 0;
        return unchanged == 50;
      },
      "a program that waits");
  rig.client.request("pause");
  CHECK(rig.client.awaitStop().reason == "pause");
  rig.finish();
}

TEST_ON(PlainGdb, "limits: a file of the user's past 4 MiB is refused unread") {
  const fs::path file = rig.board.host() / "large";
  writeFile(file, "");
  fs::resize_file(file, std::uintmax_t{1} << 30U);
  client.initialize();
  capGrowth(client.process().pid(), 8);
  CHECK_HAS(client.expectError("launch", rig.configuration("values", {{"envFile", file}})),
            "4 MiB");
}

}  // namespace cudap::test
