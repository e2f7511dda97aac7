#include <doctest/doctest.h>

#include "server/debugger/breakpoints/breakpoint_request.hpp"
#include "server/debugger/console/commands.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"

namespace cudap::debugger {

using Words = std::vector<std::string>;

TEST_CASE("expressions: only a last comma outside brackets is a format") {
  const FormattedExpression both = parseFormats("f(a,1), 128 ,x");
  CHECK(both.expression == "f(a,1)");
  CHECK(both.count == 128);
  CHECK(both.radix == Radix::Hex);
  for (const char* plain :
       {"f(a,1)", "m[1,2]", "\"a,x\"", "a,c", "a,0", "a,-1", "a,", "a,99999999999"}) {
    CHECK(parseFormats(plain).expression == plain);
  }
}

TEST_CASE("expressions: brackets go only around what needs them") {
  for (const char* plain :
       {"a", "ns::a.b->c[i + 1]", "$1", "(a + b).c", "((Base) x).id", "p[\"]\"]"})
    CHECK(asOperand(plain) == plain);
  for (const std::string whole : {"*p", "a + b", "(Base) x", "(int)x", "(int)(x)", "a-1", "&a"}) {
    CHECK(asOperand(whole) == "(" + whole + ")");
  }
}

TEST_CASE("expressions: hit counts") {
  for (const auto& [text, wanted] : std::map<std::string, std::string>{{"10", "10 "},
                                                                       {" > 9 ", "10 11 12 "},
                                                                       {">=11", "11 12 "},
                                                                       {"<3", "1 2 "},
                                                                       {"<=1", "1 "},
                                                                       {"%5", "5 10 "},
                                                                       {"0", ""},
                                                                       {">2147483647", ""}}) {
    const HitCondition condition = HitCondition::parse(text).value();
    std::string matched;
    std::string notIgnored;
    for (int hit = 1; hit <= 12; ++hit) {
      if (condition.matches(hit)) matched += std::to_string(hit) + " ";
      if (condition.ignoreCountAfter(hit - 1) == 0) notIgnored += std::to_string(hit) + " ";
    }
    CHECK(matched == wanted);
    CHECK(notIgnored == wanted);
  }
  for (const char* bad : {"%0", "=>5", "-1", "5x", ">", "1 || f()", "99999999999"})
    CHECK_FALSE(HitCondition::parse(bad));
}

TEST_CASE("expressions: a log message's braces") {
  const LogMessage message = parseLogMessage("a {x} \\{b} {} { {int} p }{c == '}'} {open");
  CHECK(message.texts == Words{"a ", " {b} {} ", "", " {open"});
  CHECK(message.expressions == Words{"x", "{int} p", "c == '}'"});
}

TEST_CASE("expressions: only whole names in nested namespaces are quoted") {
  CHECK(withQuotedNames("a::b::c + ::x::y::z[1]") == "'a::b::c' + ::'x::y::z'[1]");
  for (const char* plain :
       {"a::b", "\"a::b::c\"", "'a::b::c'", "x.a::b::c", "p->a::b::c", "c ? a::b : d",
        "a::b::c<int>::d", "v<a::b::c>::d::e::f", "a::b::operator+", "a::", "::"})
    CHECK(withQuotedNames(plain) == plain);
}

TEST_CASE("values: a char array ends at its terminator, and no other text does") {
  CHECK(formatValue(R"("hi\000\000x")", "char [8]") == R"("hi")");
  CHECK(formatValue(R"("hi", '\000' <repeats 61 times>)", "const char [64]") == R"("hi")");
  CHECK(formatValue(R"('\000' <repeats 63 times>)", "char [64]") == R"("")");
  CHECK(formatValue(R"('a' <repeats 20 times>, "\000b")", "char [23]") == "'a' <repeats 20 times>");
  CHECK(formatValue(R"((char (&)[8]) @0x10: "hi\000\000x")", "char (&)[8]") == R"("hi")");
  CHECK(formatValue("(const int &) @0x10: 7") == "7");
  CHECK(formatValue("(int *) 0x10") == "(int *) 0x10");
  CHECK(formatValue(R"("a\\000")", "char [6]") == R"("a\\000")");
  CHECK(formatValue(R"({a = "x\000\000", b = "y", '\000' <repeats 15 times>..., c = 1})") ==
        R"({a = "x", b = "y", c = 1})");
  for (const char* bytes : {R"({a = "x\000y"})", R"({a = "\000\000"})", R"({a = "x"...})",
                            R"({a = "x", '\000' <repeats 11 times>, "y"})"})
    CHECK(formatValue(bytes) == bytes);
  CHECK(formatValue(R"("a\000b")", "std::string") == R"("a\000b")");
}

TEST_CASE("values: only arrays of bytes get a format") {
  for (const char* type : {"uint8_t [4]", "const unsigned char [2][3]",
                           "std::array<std::uint8_t, 3>", "const std::array<unsigned char, 3> &"})
    CHECK(byteFormatOf(type) == "/u");
  CHECK(byteFormatOf("int8_t [4]") == "/d");
  for (const char* type : {"char [4]", "uint8_t", "uint8_t *", "uint8_t *[4]", "uint16_t [4]"})
    CHECK(byteFormatOf(type).empty());
}

TEST_CASE("console: a command on breakpoints is given the user's alone") {
  const std::map<std::string, std::string> limited = {
      {"d", "d 2 5"},
      {"delete breakpoints", "delete breakpoints 2 5"},
      {"dis 1-4 5.1", "dis 2 5.1"},
      {"enable count 3", "enable count 3 2 5"},
      {"enable once $bpnum", "enable once 5"},
      {"cond -force 2 x  ==  3", "cond -force 2 x  ==  3"},
      {"delete display 3", "delete display 3"},
      {"disable pretty-printer", "disable pretty-printer"},
      {"display 3", "display 3"},
      {"", ""}};
  for (const auto& [typed, sent] : limited) CHECK(restrictToBreakpoints(typed, {2, 5}) == sent);
  for (const char* typed : {"delete 2 3", "enable delete 3", "delete $x", "delete -1"})
    CHECK_THROWS_AS(restrictToBreakpoints(typed, {2, 5}), Error);
}

}  // namespace cudap::debugger
