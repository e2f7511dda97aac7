#include <doctest/doctest.h>

#include "server/debugger/modules/call_names.hpp"
#include "server/debugger/modules/code_index.hpp"
#include "server/debugger/threads/crash_causes.hpp"
#include "server/support/ansi_filter.hpp"
#include "support/board.hpp"
#include "support/random.hpp"
#include "support/system.hpp"

namespace cudap::debugger {
namespace {

std::vector<std::string> namedCalls(std::vector<std::string> callees, const char* line) {
  nameIndirectCalls(callees, line);
  return callees;
}

}  // namespace

TEST_CASE("user code: only the system's folders and the patterns are a library's") {
  config::Launch launch;
  launch.userCode = {true, {"third_party/ours/"}, {"third_party", "*.pb.cc", "/home/me/gen"}};
  launch.sourceMap.add("/build", "/home/me");
  const LibraryCode library(launch);
  for (const char* path :
       {"/usr/include/eigen3/Eigen/Core",
        "/usr/lib/gcc/aarch64-linux-gnu/9/../../../../include/c++/9/map",
        "/usr/local/cuda-12.6/bin/../targets/aarch64-linux/include/thrust/sort.h",
        "/sdk/sysroot/usr/include/stdio.h", "/opt/ros/humble/include/rclcpp/node.hpp",
        "/lib/aarch64-linux-gnu/libc.so.6", "/p/third_party/json.hpp", "third_party/a.c",
        "/p/pose.pb.cc", "/build/gen/a.c"})
    CHECK_MESSAGE(library.has(path), path);
  for (const char* path : {"/usr/src/app/include/a.h", "/usr/local/cuda/samples/a.cu",
                           "/opt/app/a.c", "/home/me/lib/a.c", "/library_robot/a.c",
                           "/usr/libby/a.c", "/p/third_party/ours/a.c", "/p/my_third_party/a.c"})
    CHECK_MESSAGE(!library.has(path), path);
}

TEST_CASE("user code: a kernel's library function can call it only through a type of the user's") {
  CHECK(mayCallUserCode("cuda::std::__4::invoke<Scale, int&>"));
  CHECK(mayCallUserCode("thrust::for_each<thrust::device_ptr<float>, main::{lambda(float)#1}>"));
  CHECK(mayCallUserCode("nvstd::function<int (int)>::operator()"));
  CHECK_FALSE(mayCallUserCode("Eigen::MatrixBase<Eigen::Matrix<float, 3, -1> >::norm"));
  CHECK_FALSE(mayCallUserCode("atomicAdd"));
}

TEST_CASE("user code: a damaged file gives an index or an error, and nothing worse") {
  const std::string whole = test::readFile(test::builtProgram("values"));
  elf::LocalByteSource file(test::builtProgram("values"));
  const elf::Headers headers(file);
  const LibraryCode library{config::Launch()};
  elf::LoadedSections sound;
  for (const elf::Section& section : headers.readSections(file)) {
    if (section.name.starts_with(".debug_line") || elf::CallGraph::needs(section, headers))
      sound[section.name] = {section, whole.substr(section.offset, section.size)};
  }
  REQUIRE(elf::LineTable(sound).rows.size() > 30);
  std::mt19937 random = test::seededRandom(22);
  int refused = 0;
  for (int round = 0; round < 100; ++round) {
    elf::LoadedSections damaged = sound;
    std::string& bytes = damaged[round % 2 == 0 ? ".debug_line" : ".symtab"].bytes;
    for (int i = 0; i < 8; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      const CodeIndex index(headers, damaged, library);
      mi::Frame frame;
      frame.address = headers.entryPoint() + random() % 4096;
      std::ignore = index.waysFrom({frame}, true);
    } catch (const elf::MalformedFile&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
  CHECK(refused < 100);
}

TEST_CASE("step-in targets: an indirect call takes the name that no direct call has") {
  using Names = std::vector<std::string>;
  CHECK(namedCalls({"", "scale(int)"}, "if (scale(shape->area()) > 0)  // not(this)") ==
        Names{"area", "scale(int)"});
  CHECK(namedCalls({"", ""}, "robot->arm()->lift();") == Names{"arm", "lift"});
  CHECK(namedCalls({"", "", "max"}, "max(a->low(), b->high());") ==
        Names{"low or high", "low or high", "max"});
  CHECK(namedCalls({""}, "table[i](\"f(\");") == Names{"a call through a pointer"});
}

TEST_CASE("crashes: a cause is read from the end of a terminal's output") {
  const std::string thrown = "terminate called after throwing an instance of 'Bad<char>'\r\n";
  CHECK(causeOfTerminate("old\r\n" + thrown + "  what():  no lens.\r\n")->text ==
        "uncaught Bad<char>: no lens");
  CHECK(causeOfTerminate("terminate called without an active exception\n")->text ==
        "std::terminate was called without an active exception");
  CHECK_FALSE(causeInSanitizerReport("SUMMARY: 3 frames dropped\n"));
}

TEST_CASE("escape sequences are removed, wherever the text is split") {
  const std::string text = "\033[1;31mé\033[0m \033]8;;file:///a\033\\link\033]0;t\a\033(B\033[\n.";
  for (std::size_t split = 0; split <= text.size(); ++split) {
    AnsiFilter filter;
    const std::string first = filter.feed(text.substr(0, split));
    CHECK(first + filter.feed(text.substr(split)) == "é link\n.");
  }
}

}  // namespace cudap::debugger
