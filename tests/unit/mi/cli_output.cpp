#include <doctest/doctest.h>

#include "mi/cli_output/announcements.hpp"
#include "mi/cli_output/breakpoints.hpp"
#include "mi/cli_output/disassembly.hpp"
#include "mi/cli_output/process.hpp"
#include "mi/cli_output/stack.hpp"
#include "mi/cli_output/values.hpp"

// The texts are from gdb 13.1, unless a comment says that they are scripted.
namespace cudap::mi {
namespace {

std::vector<std::uint64_t> returnAddressesOf(const std::string& listing) {
  std::vector<std::uint64_t> addresses;
  for (const Call& call : callsOf(listing)) addresses.push_back(call.returnAddress);
  return addresses;
}

}  // namespace

TEST_CASE("cli output: whatis gives the static type, and what was printed after it") {
  CHECK(whatIsOf("type = Pixel [2]\n").type == "Pixel [2]");
  const WhatIs pointer = whatIsOf("type = /* real type = Arm * */\nBase *\n0x10");
  CHECK(pointer.type == "Base *");
  CHECK(pointer.rest == "0x10");
  CHECK(whatIsOf("<No symbol>").type.empty());
  CHECK(whatIsOf("<No symbol>").rest == "<No symbol>");
}

TEST_CASE("cli output: ptype gives a struct's fields, and no methods") {
  const TypeDefinition array = typeDefinitionOf(
      "type = struct Pixel {\n    unsigned char r;\n    unsigned char g;\n  public:\n"
      "    int sum(void);\n} [2]\n");
  CHECK(array.head == "struct Pixel");
  CHECK(array.fields == std::vector<std::string_view>{"unsigned char r", "unsigned char g"});
  CHECK(array.tail == "[2]");
  CHECK_FALSE(typeDefinitionOf("type = int [3]\n").hasBody);
  CHECK(typeDefinitionOf("type = int [3]\n").tail == "int [3]");
}

TEST_CASE("cli output: a register's value is given in hex only once") {
  const std::vector<Register> registers = registersOf(
      "rip            0x555555555143      0x555555555143 <area(int, int)+10>\n"
      "eflags         0x206               [ PF IF ]\n"
      "xmm0           {v8_bfloat16 = {0x0, 0x0}}\n");
  REQUIRE(registers.size() == 3);
  CHECK(registers[0].value == "0x555555555143 <area(int, int)+10>");
  CHECK(registers[1].value == "0x206 [ PF IF ]");
  CHECK(registers[2].name == "xmm0");
  CHECK(registers[2].value == "{v8_bfloat16 = {0x0, 0x0}}");
}

TEST_CASE("cli output: print, complete and info symbol give names") {
  CHECK(historyNameOf("$1 = 1\n") == "$1");
  CHECK(historyNameOf("[New Thread 0x7ffff7eb2440 (LWP 7)]\n$12 = 1\n") == "$12");
  CHECK(historyNameOf("").empty());
  CHECK(completionsOf("print 0,area(int, int)\nprint 0,arena_get2\n", "print 0,") ==
        std::vector<std::string>{"area(int, int)", "arena_get2"});
  CHECK(typeInfoNameOf("typeinfo for Arm in section .data.rel.ro of /tmp/a\n") == "Arm");
  CHECK(typeInfoNameOf("main in section .text of /tmp/a\n").empty());
  CHECK_FALSE(isInOwnTextSection("main in section .text of /tmp/a\n"));
}

TEST_CASE("cli output: a thread is listed once, by its name") {
  const std::vector<Thread> threads = threadsOf(
      "Thread 1 has target name 'a'\nThread 1 has target id 'Thread 0x7ffff7eb2440 (LWP 7)'\n");
  REQUIRE(threads.size() == 1);
  CHECK(threads[0].id == 1);
  CHECK(threads[0].name == "a");
}

TEST_CASE("cli output: info frame and info line give addresses") {
  const char* frame =
      "Stack level 0, frame at 0x7fffffffe4c0:\n"
      " rip = 0x555555555143 in area (a.cpp:3); saved rip = 0x55555555517f\n"
      " called by frame at 0x7fffffffe510\n";
  CHECK(cfaOf(frame) == 0x7fffffffe4c0);
  CHECK(returnAddressOf(frame) == 0x55555555517f);
  const LineSpan first = lineSpanOf(
                             "Line 3 of \"a.cpp\" starts at address 0x1139 <_Z4areaii> and ends at "
                             "0x1143 <_Z4areaii+10>.\n")
                             .value();
  CHECK(first.start == 0x1139);
  CHECK(first.end == 0x1143);
  CHECK(first.startsFunction);
  CHECK_FALSE(lineSpanOf("Line 3 of \"a.cpp\" starts at address 0x1143 <_Z4areaii+10> and ends at "
                         "0x114a <_Z4areaii+17>.\n")
                  .value()
                  .startsFunction);
}

TEST_CASE("cli output: new breakpoints and watchpoints announce their numbers") {
  CHECK(announcedBreakpointOf("Breakpoint 1 at 0x1143: file a.cpp, line 3.\n") == 1);
  CHECK(announcedBreakpointOf("Hardware watchpoint 2: x\n") == 2);
  CHECK(announcedBreakpointOf("No source file named nope.c.\n") == 0);
  CHECK(announcesHardwareWatchpoint("Hardware watchpoint 2: x\n"));
  CHECK_FALSE(announcesHardwareWatchpoint("Watchpoint 2: x\n"));
}

TEST_CASE("cli output: gdb's breakpoint for a signal counts only for its thread and address") {
  // This is scripted.
  const char* table =
      "0       high-priority step resume keep y   0x0000555555555143 <area+10> inf 1 thread 2\n"
      "\tstop only in thread 2\n";
  CHECK(signalResumeAddressOf(table, "2") == 0x555555555143);
  CHECK_FALSE(signalResumeAddressOf(table, "1"));
}

TEST_CASE("cli output: the tables about a process give its libraries and addresses") {
  const char* libraries =
      "From                To                  Syms Read   Shared Object Library\n"
      "0x00007ffff7fcb060  0x00007ffff7ff0111  Yes         /lib64/ld-linux-x86-64.so.2\n"
      "0x00007ffff7eb6350  0x00007ffff7ecc8c5  Yes (*)     /lib/x86_64-linux-gnu/libgcc_s.so.1\n"
      "(*): Shared library is missing debugging information.\n";
  CHECK(libraryAt(libraries, 0x7ffff7eb6350) == "/lib/x86_64-linux-gnu/libgcc_s.so.1");
  CHECK(libraryAt(libraries, 0x7ffff7ecc8c5).empty());
  CHECK(programHeadersAddressOf(
            "6    AT_PAGESZ            System page size               4096\n"
            "3    AT_PHDR              Program headers for program    0x555555554040\n") ==
        0x555555554040);
  CHECK(interpreterAddressOf("\tEntry point: 0x555555555050\n"
                             "\t0x0000555555554318 - 0x0000555555554334 is .interp\n") ==
        0x555555554318);
}

TEST_CASE("cli output: signals are read from a process's status and from a core dump") {
  // These are scripted.
  const char* status =
      "SigBlk:\t0000000000000001\nSigIgn:\t0000000000001000\nSigCgt:\t8000000000000000\n";
  CHECK(handlesOrIgnores(status, 13));
  CHECK(handlesOrIgnores(status, 64));
  for (const int signal : {0, 1, 65}) CHECK_FALSE(handlesOrIgnores(status, signal));
  const FatalSignal signal = fatalSignalOf(
                                 "Core was generated by `./a'.\nProgram terminated with signal "
                                 "SIGSEGV, Segmentation fault.\n")
                                 .value();
  CHECK(signal.name == "SIGSEGV");
  CHECK(signal.meaning == "Segmentation fault");
}

TEST_CASE("cli output: the lines about a stop are routine, and a dprintf's are not") {
  for (const char* line : {"Breakpoint 1, area (w=2, h=3) at a.cpp:3", "Hardware watchpoint 2: x",
                           "[Thread debugging using libthread_db enabled]"})
    CHECK(isRoutineLine(line, /*isWarning=*/false));
  CHECK(isContinuationLine("3\tint area(int w, int h) { return w * h; }"));
  CHECK_FALSE(isRoutineLine("Breakpoint count is 3", /*isWarning=*/false));
  CHECK_FALSE(isContinuationLine("3 items"));
}

// The listings below are scripted.

TEST_CASE("cli output: a listing gives its addresses and its callees") {
  CHECK(addressesOf(
            "Dump of assembler code for function f():\n   0x10 <+0>:\tnop\n=> 0x11 <+1>:\tret\n") ==
        std::set<std::uint64_t>{0x10, 0x11});
  CHECK(calleeOf("call   0x1070 <area(int, int)@plt>") == "area(int, int)");
  CHECK(calleeOf("call   *%rax").empty());
}

TEST_CASE("cli output: the return addresses of calls are found on x86-64 and aarch64") {
  CHECK(returnAddressesOf("Dump of assembler code for function call(0x1):\n"
                          "   0x10 <+0>:\tcallq  0x70 <f>\n=> 0x15 <+5>:\tnotrack call *%rax\n"
                          "   0x18 <+8>:\tjmp    0x80 <call>\n   0x1d <+13>:\tret\n") ==
        std::vector<std::uint64_t>{0x15, 0x18});
  CHECK(returnAddressesOf("   0x10 <+0>:\tbl\t0x70 <f>\n   0x14 <+4>:\tb.lt\t0x10\n"
                          "   0x18 <+8>:\tblr\tx1\n   0x1c <+12>:\tret\n") ==
        std::vector<std::uint64_t>{0x14, 0x1c});
}

TEST_CASE("cli output: a call cannot flow back past its return, on either CPU") {
  const char* x86 =
      "   0x10 <+0>:\tcall   0x99 <g>\n   0x15 <+5>:\tjne    0x10 <f>\n"
      "   0x17 <+7>:\tpop    %rbp\n   0x18 <+8>:\tret\n   0x19 <+9>:\tjmp    *%rax\n";
  CHECK(canFlow(x86, 0x15, 0x10));
  CHECK(canFlow(x86, 0x19, 0x10));
  CHECK_FALSE(canFlow(x86, 0x17, 0x15));
  CHECK_FALSE(canFlow(x86, 0x10, 0x19));
  const char* arm =
      "   0x10 <+0>:\tbl\t0x99 <g>\n   0x14 <+4>:\tcbz\tw0, 0x10 <f>\n   0x18 <+8>:\tb\t0x20 "
      "<f+16>\n"
      "   0x1c <+12>:\tb.ne\t0x10 <f>  // b.any\n   0x20 <+16>:\tret\n";
  CHECK(canFlow(arm, 0x14, 0x10));
  CHECK(canFlow(arm, 0x1c, 0x14));
  CHECK_FALSE(canFlow(arm, 0x18, 0x14));
}

}  // namespace cudap::mi
