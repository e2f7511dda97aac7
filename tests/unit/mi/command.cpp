#include "mi/command.hpp"

#include <stdexcept>

#include <doctest/doctest.h>

#include "mi/parser.hpp"
#include "support/random.hpp"

namespace cudap::mi {

TEST_CASE("mi: each kind of command is quoted its own way") {
  CHECK(Command::evaluate("s == \"a\\b\"\n").inFrame(2, 1).text() ==
        R"(-data-evaluate-expression --thread 2 --frame 1 "s == \"a\\b\"\n")");
  CHECK(Command::console("info frame").text() == R"(-interpreter-exec console "info frame")");
  CHECK(Command::set("sysroot", "/Zoë's rig").text() == "-gdb-set sysroot /Zoë's rig");
  CHECK(Command::loadProgram("/a \"b\"/ë").text() == R"(-file-exec-and-symbols "/a \"b\"/ë")");
}

TEST_CASE("mi: what a command cannot carry is refused") {
  CHECK_THROWS_AS(Command::set("sysroot", "/\n-gdb-exit"), std::invalid_argument);
  CHECK_THROWS_AS(Command::loadProgram("a\rb"), std::invalid_argument);
  CHECK_THROWS_AS(Command::evaluate(std::string(1, '\0')), std::invalid_argument);
}

TEST_CASE("mi: any bytes make one line and one C string") {
  for (const std::string& text : test::anyTexts(test::seededRandom(2), 200)) {
    const std::string line = Command("").argument(text).text();
    CHECK(line.find_first_of("\r\n") == std::string::npos);
    CHECK(Parser().feed("~" + line.substr(1) + "\n").at(0).text == text);
  }
}

}  // namespace cudap::mi
