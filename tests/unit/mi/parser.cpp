#include "mi/parser.hpp"

#include <doctest/doctest.h>

#include "mi/results.hpp"
#include "support/random.hpp"

// The MI here is scripted, in the shapes that cuda-gdb prints.
namespace cudap::mi {
namespace {

using Kind = Record::Kind;

Record one(const std::string& text) {
  std::vector<Record> records = Parser().feed(text + "\n(gdb) \n");
  REQUIRE(records.size() == 1);
  return records.front();
}

std::string flat(const Value& value) {
  std::string text = value.name + "=" + value.text + "{";
  for (const Value& item : value.items) text += flat(item);
  return text + "}";
}

std::string flat(const std::vector<Record>& records) {
  std::string text;
  for (const Record& record : records) {
    text +=
        std::to_string(static_cast<int>(record.kind)) + record.text + flat(record.results) + "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("mi: a result has its token, class and nested values") {
  const Record record =
      one(R"(12^done,stack=[frame={level="0",args=[]},frame={level="1"}],none={})");
  CHECK(record.kind == Kind::Result);
  CHECK(record.token == 12);
  CHECK(record.text == "done");
  CHECK(record.results["stack"].items.at(1)["level"].integer() == 1);
  CHECK(record.results["absent"]["deeper"].text.empty());
}

TEST_CASE("mi: the prompts of a define are no part of the record after them") {
  CHECK(one(">> > > >>30^done").token == 30);
  CHECK(one("> > a greeting").text == "> > a greeting");
}

TEST_CASE("mi: escapes become bytes") {
  CHECK(one(R"(~"gr\303\266\303\237e \377\0001\t\"\\\n")").text == std::string("größe \xff\0"
                                                                               "1\t\"\\\n",
                                                                               15));
}

TEST_CASE("mi: nameless tuples, nameless strings and repeated keys are kept") {
  const Record locations = one(
      R"(^done,bkpt={number="2",enabled="y",addr="<MULTIPLE>"},{number="2.1",enabled="n",addr="0x10",line="30"},)"
      R"({number="2.2",enabled="y",addr="0x20",line="8"})");
  CHECK(breakpointOf(locations.results).number == 2);
  CHECK(breakpointOf(locations.results).line == 8);
  CHECK(one(R"(^done,"CUDA focus unchanged.\n")").results.items.at(0).text ==
        "CUDA focus unchanged.\n");
  CHECK(one(R"(^connected,CudaFocus={lane="1"},CudaFocus={lane="2"})").results.items.size() == 2);
}

TEST_CASE("mi: a raw newline inside a string does not end the record") {
  CHECK(one("7^done,\"kernel 0, block (0,0,0)\n\"").results.items.at(0).text ==
        "kernel 0, block (0,0,0)\n");
}

TEST_CASE("mi: a line that is not MI swallows nothing") {
  for (const std::string line : {"Welcome to \"the board", "*** stack smashing \" ***",
                                 "=====", "42", "~ $ ", "^C\"", "*stopped,reason=\"unclosed"}) {
    const std::vector<Record> records = Parser().feed(line + "\r\n1^done\n");
    REQUIRE(records.size() == 2);
    CHECK(records[0].kind == Kind::NonMi);
    CHECK(records[0].text == line);
    CHECK(records[1].token == 1);
  }
}

TEST_CASE("mi: a result that cannot be read still answers its command") {
  const auto nested = [](std::size_t depth) {
    return "5^done,a=" + std::string(depth, '[') + std::string(depth, ']');
  };
  CHECK(one(nested(maxNesting)).text == "done");
  for (const std::string& text :
       {nested(maxNesting + 1), std::string("5^done,a={"), std::string("5^done,a=\"open"),
        "5^done,a=\"" + std::string(maxRecordSize, 'x') + "\""}) {
    const Record record = one(text);
    CHECK(record.token == 5);
    CHECK(record.text == "error");
  }
}

TEST_CASE("mi: any split of a stream parses alike") {
  const std::string alphabet = "^*=~&\"\\{}[],a1\n";
  std::mt19937 random = test::seededRandom(1);
  for (int round = 0; round < 300; ++round) {
    std::string stream =
        "hi\n3^done,\"a\nb\",x=[{y=\"\\303\"}]\r\n(gdb) \n*stopped,reason=\"x\"\n4^done,";
    for (int i = 0; i < 30; ++i) stream += alphabet[random() % alphabet.size()];
    stream += "\n(gdb) \n9^running\n";

    Parser parser;
    std::string pieces;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = 1 + random() % 9;
      pieces += flat(parser.feed(stream.substr(at, size)));
    }
    const std::vector<Record> whole = Parser().feed(stream);
    CHECK(pieces == flat(whole));
    CHECK(whole.back().token == 9);
  }
}

TEST_CASE("mi: an exit code is octal") {
  CHECK(stopOf(one(R"(*stopped,reason="exited",exit-code="012")").results).exitCode == 10);
}

TEST_CASE("mi: read memory ends at its first gap") {
  const MemoryBlock memory = memoryOf(one(R"(^done,memory=[{begin="0x10",contents="6162"},)"
                                          R"({begin="0x12",contents="63"},)"
                                          R"({begin="0x20",contents="64"}])")
                                          .results);
  CHECK(memory.address == 0x10);
  CHECK(memory.bytes == "abc");
  CHECK(memoryOf(one(R"(^error,msg="Unable to read memory.")").results).bytes.empty());
}

}  // namespace cudap::mi
