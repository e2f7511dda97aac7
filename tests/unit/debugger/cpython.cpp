#include "server/debugger/python/cpython.hpp"

#include <doctest/doctest.h>

#include "mi/cli_output/stack.hpp"

namespace cudap::debugger::cpython {

using namespace std::string_view_literals;

TEST_CASE("cpython: the variable that a function returns is found in its code") {
  CHECK(variableReturnedBy(0x59fb8, "\x48\x8b\x05\x81\xcf\x30\x00\xc3"sv) == 0x366f40);
  CHECK(variableReturnedBy(0x1000, "\xf3\x0f\x1e\xfa\x48\x8b\x05\xf5\xfe\xff\xff\xc3"sv) == 0xf00);
  CHECK(variableReturnedBy(0x7b0, "\x00\x01\x00\x90\x00\x20\x40\xf9\xc0\x03\x5f\xd6"sv) == 0x20040);
  CHECK(variableReturnedBy(0x4006a4, "\x5f\x24\x03\xd5\x00\x01\x00\xb0\x00\x08\x43\xf9"sv) ==
        0x421610);
  // This has `add x0, x0, #16` between the two.
  CHECK(variableReturnedBy(0x7b0, "\x00\x01\x00\x90\x00\x40\x00\x91\x00\x20\x40\xf9"sv) == 0x20050);
  CHECK_FALSE(variableReturnedBy(0x1000, "\x55\x48\x89\xe5\x90\x90\x5d\xc3"sv));
}

TEST_CASE("cpython: strings of each width become UTF-8") {
  CHECK(textOf("gr\xf6\xdf\x65", 1) == "größe");
  CHECK(textOf("\x22\x6f\x57\x5b", 2) == "漢字");
  CHECK(textOf("\x16\xf9\x01\x00"sv, 4) == "🤖");
  CHECK(textOf("\xc3\xdc\xab\xdc", 2) == "ë");
}

TEST_CASE("cpython: damaged frames are left out or cut") {
  const Layout& layout = *layoutOf(8);
  const std::vector<RawFrame> frames = framesIn(
      layout, "Cannot access memory\n16 99999999999 100 32 -1 100 48 99999999999 7 0 0\n16 3");
  REQUIRE(frames.size() == 1);
  CHECK(frames[0].name.size == 0);
  CHECK(frames[0].file.size == 0);
  CHECK(frames[0].lineTable.size == 1 << 20);
  for (const int minor : {6, 10, 12}) CHECK(lineOf(*layoutOf(minor), frames[0], "") == 7);
}

TEST_CASE("cpython: a thread's id in the kernel is read from each form of its target id") {
  for (const char* id : {"Thread 0x7f12 (LWP 34)", "LWP 34", "process 34", "Thread 12.34"}) {
    const std::string found =
        "Thread 2 has target name 'io 5'\nThread 2 has target id '" + std::string(id) + "'\n";
    CHECK(mi::threadsOf(found).at(0).kernelId == 34);
  }
}

}  // namespace cudap::debugger::cpython
