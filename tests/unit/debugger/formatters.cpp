#include <doctest/doctest.h>

#include "mi/cli_output/types.hpp"
#include "server/config/files/natvis_file.hpp"
#include "server/debugger/breakpoints/conditions.hpp"
#include "server/debugger/memory/npy.hpp"
#include "server/debugger/memory/strided_layout.hpp"
#include "server/debugger/variables/formatters/natvis_expressions.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"

namespace cudap::debugger {
namespace {

using Names = std::vector<std::string>;

std::string natvisErrorOf(const std::string& body) {
  std::vector<std::string> notices;
  try {
    config::parseNatvis("<AutoVisualizer>\n" + body + "</AutoVisualizer>", "my.natvis", notices);
  } catch (const Error& error) {
    return std::string(error.cause());
  }
  return "";
}

}  // namespace

TEST_CASE("formatters: a pattern's wildcards take whole template arguments") {
  CHECK(matchTypeName("std::list<*>", "std::__cxx11::list<std::pair<int, int>, A<int> >") ==
        Names{"std::pair<int, int>", "A<int>"});
  CHECK(matchTypeName("M<V<*,3>,*>", "M<V<void (*)(int, int), 3ul> const, 0>") ==
        Names{"void (*)(int, int)", "0"});
  CHECK(matchTypeName("thrust::v<*>", "thrust::THRUST_200802_SM_870_NS::v<char*>") ==
        Names{"char*"});
  CHECK(matchTypeName("P<char *>", "P<char*>") == Names{});
  for (const char* name :
       {"std::list<int>::iterator", "my::std::list<int>", "std::lists<int>", "std::list", ""})
    CHECK_FALSE(matchTypeName("std::list<*>", name));
  CHECK_FALSE(matchTypeName("P<*,*>", "P<int>"));
}

TEST_CASE("formatters: a kernel's type names are demangled") {
  CHECK(demangled("@local _ZSt5arrayIsLm2EE * @register") ==
        "@local std::array<short, 2ul> * @register");
  CHECK(demangled("__b_N2ns4BaseE") == "ns::Base");
  CHECK(demangled("_Zebra") == "_Zebra");
}

TEST_CASE("formatters: a local's type is named as in the source") {
  const std::string text =
      "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
  const std::vector<std::pair<std::string, std::string>> names = {
      {"const struct robot::Pose &", "const robot::Pose &"},
      {"void (*)(class Node *, enum Mode)", "void (*)(Node *, Mode)"},
      {"struct {...}", "struct {...}"},
      {"structure [3]", "structure [3]"},
      {"class std::map<" + text + ", int, std::less<" + text + " >, std::allocator<std::pair<" +
           text + " const, int> > > *",
       "std::map<std::string, int> *"},
      {"class std::set<int, std::less<void>, std::allocator<int> >",
       "std::set<int, std::less<void>>"},
      {"class Pool<int, std::allocator<int> >::Slot", "Pool<int, std::allocator<int> >::Slot"},
      {"class std::function<void(int, float)>", "std::function<void(int, float)>"},
      {"Less<operator<", "Less<operator<"}};
  for (const auto& [spelled, wanted] : names) CHECK(asCxxType(spelled) == wanted);
}

TEST_CASE("formatters: a class's fields are read from its definition") {
  const mi::TypeDescription type =
      mi::describeType(R"(type = const class ns::A<int, B> : public virtual ns::C<1, 2>, D {
  public:
    static const int shared;
    unsigned long count : 3;
    int : 5;
    union {
        char text[8];
        void (*handler)(int);
    };
    struct {
        int inner;
    } named;
    std::function<void(int)> callback;
} &
)");
  CHECK(type.kind == mi::TypeDescription::Kind::Class);
  CHECK(type.name == "ns::A<int, B>");
  CHECK(type.isReference);
  CHECK(type.bases == Names{"ns::C<1, 2>", "D"});
  CHECK(type.fields ==
        std::vector<mi::Field>{{"count", true}, {"text"}, {"handler"}, {"named"}, {"callback"}});
}

TEST_CASE("formatters: pointers are told from arrays") {
  using Kind = mi::TypeDescription::Kind;
  const std::map<std::string, Kind> kinds = {{"int (*)[3]", Kind::Pointer},
                                             {"int *[3]", Kind::Array},
                                             {"int (&)[3]", Kind::Array},
                                             {"void (*[3])(int)", Kind::Array},
                                             {"@generic float * @local", Kind::Pointer},
                                             {"enum class E : char {E::A, E::B}", Kind::Scalar},
                                             {"void", Kind::Other},
                                             {"int (int)", Kind::Other},
                                             {"struct S {\n    <incomplete type>\n}", Kind::Other}};
  for (const auto& [text, kind] : kinds)
    CHECK_MESSAGE(mi::describeType("type = " + text + "\n").kind == kind, text);
}

TEST_CASE("formatters: specifiers are split off a Natvis expression") {
  std::string text = "at(a, x),[size(1, 2)]nasb";
  const Format format = takeSpecifiers(text);
  CHECK(text == "at(a, x)");
  CHECK(format.count == "size(1, 2)");
  CHECK(format.unquoted);
  text = "a, next";
  takeSpecifiers(text);
  CHECK(text == "a, next");
}

TEST_CASE("formatters: a bad Natvis file gets its line and the cause") {
  CHECK(natvisErrorOf("<Type Name='a'>\n</Typo>") ==
        "Line 3 of my.natvis is not XML: mismatched tag.");
  CHECK(natvisErrorOf("<Type/>") == "<Type> on line 2 of my.natvis has no Name.");
  CHECK(natvisErrorOf("<Type "
                      "Name='a'><Expand>\n<ArrayItems><ValuePointer>p</ValuePointer></ArrayItems></"
                      "Expand></Type>") == "<ArrayItems> on line 3 of my.natvis has no <Size>.");
  std::string nested;
  for (int i = 0; i < 100'000; ++i) nested += "<a>";
  CHECK(natvisErrorOf(nested) == "Line 2 of my.natvis is not XML: it is nested over 64 deep.");
}

TEST_CASE("formatters: a Natvis file reads the same however it is saved") {
  const std::string clean =
      "<AutoVisualizer>\n<Type Name='a'><DisplayString>{x\n+ "
      "y}</DisplayString></Type>\n</AutoVisualizer>";
  std::vector<std::string> notices;
  const auto expected = config::parseNatvis(clean, "f", notices);
  REQUIRE(expected.at(0).displayStrings.at(0).text == "{x + y}");
  std::string windows = "\xEF\xBB\xBF";
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) {
    windows += c == '\n' ? "\r\n" : std::string(1, c);
    utf16.append({c, '\0'});
  }
  for (const std::string& text : {windows, utf16, "<!-- mine -->" + clean})
    CHECK(config::parseNatvis(text, "f", notices) == expected);
}

TEST_CASE("formatters: only a condition that may use an object waits for its types") {
  for (const char* plain :
       {"", "1", "i == 5", "a * b > 3 && c < 2.5", "(a < b) || x == 'c'", "sizeof(int) > n"})
    CHECK_FALSE_MESSAGE(mayNeedRewrite(plain), plain);
  for (const char* other :
       {"m[k] > 0", "ptr", "!opt", "*p > 1", "p->x > 1", R"(name == "a")", "R(0,1) > 0"})
    CHECK_MESSAGE(mayNeedRewrite(other), other);
}

TEST_CASE("formatters: text is readable under any locale") {
  CHECK(formatValue("\"\xd0\\237\xd1\\200\"") == "\"Пр\"");
  CHECK(formatValue(R"(u"\xd83d\xde42\366\n")") == "u\"🙂ö\\n\"");
  CHECK(formatValue(R"("\303\266\344\270"...)") == "\"ö\"...");
}

TEST_CASE("formatters: 16-bit floats have their values") {
  const std::map<std::uint16_t, std::string> halves = {{0x3c00, "1"},          {0x7bff, "65504"},
                                                       {0x0001, "5.9605e-08"}, {0xfc00, "-inf"},
                                                       {0x7e00, "nan"},        {0x8000, "-0"}};
  for (const auto& [bits, text] : halves) CHECK(float16Text(bits, /*isBrain=*/false) == text);
  CHECK(float16Text(0xc2f7, /*isBrain=*/true) == "-123.5");
}

TEST_CASE("buffers: elements are gathered row by row") {
  const auto gathered = [](const std::vector<Dimension>& dimensions) {
    const StridedLayout layout = StridedLayout::within(dimensions, 1, 100).value();
    return layout.gather(std::string("abcdefgh").substr(0, layout.span()));
  };
  CHECK(gathered({{2, 1}, {3, 2}}) == "acebdf");
  CHECK(gathered({{2, 5}, {3, 1}}) == "abcfgh");
  CHECK(gathered({{2, -4}, {2, 1}}) == "efab");
  CHECK(gathered({{3, 5}, {2, 1}}) == "abfg");
  CHECK(gathered({{0, 5}}).empty());
  CHECK_FALSE(StridedLayout::within({{2, 100}}, 1, 100));
  CHECK_FALSE(StridedLayout::within({{INT_MAX, 0}, {INT_MAX, 0}, {4, 0}}, 8, 100));
}

TEST_CASE("buffers: a NumPy file has bfloat16 as float32, and is whole or is not written") {
  const std::string file = npyFileOf({"bfloat16", 1, 0, 1, "\x49\x40"});
  CHECK(file.find("{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }") == 10);
  CHECK(file.substr(128) == std::string("\0\0\x49\x40", 4));
  CHECK_THROWS_AS(npyFileOf({"uint8", 1, 0, 3, "ab"}), Error);
}

}  // namespace cudap::debugger
