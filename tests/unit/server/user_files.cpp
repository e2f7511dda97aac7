#include <random>

#include <doctest/doctest.h>

#include "server/config/files/env_file.hpp"
#include "server/config/files/jsonc.hpp"
#include "server/config/files/launch_file.hpp"
#include "server/support/error.hpp"
#include "support/system.hpp"

namespace cudap::config {
namespace {

using test::Scratch;

/// The file after a configuration is added, or the error.
std::string extended(const std::string& text) {
  const Scratch folder;
  test::writeFile(folder / "f", text);
  try {
    addConfiguration(folder / "f", {"N", "", "", "", "app"});
  } catch (const Error& error) {
    CHECK(test::readFile(folder / "f") == text);
    return std::string(error.what()).substr((folder / "f").string().size());
  }
  return test::readFile(folder / "f");
}

std::string entry(const std::string& unit, const std::string& lineEnd) {
  const std::string start = lineEnd + unit + unit;
  std::string text = start + "{";
  for (const char* line : {R"("type": "cudap",)", R"("request": "launch",)", R"("name": "N",)",
                           R"("boardProgram": "app")"}) {
    text.append(start).append(unit).append(line);
  }
  return text + start + "}";
}

bool isSubsequence(const std::string& part, const std::string& whole) {
  std::size_t found = 0;
  for (const char c : whole) found += found < part.size() && part[found] == c ? 1 : 0;
  return found == part.size();
}

Environment environmentIn(const std::string& text, std::vector<std::string>& warnings) {
  const Scratch folder;
  test::writeFile(folder / "env", text);
  return readEnvFile(folder / "env", warnings);
}

Environment environmentIn(const std::string& text) {
  std::vector<std::string> warnings;
  Environment variables = environmentIn(text, warnings);
  CHECK(warnings.empty());
  return variables;
}

}  // namespace

TEST_CASE("launch.json: an empty file gets all its parts") {
  const std::string whole =
      "{\n  \"version\": \"0.2.0\",\n  \"configurations\": [" + entry("  ", "\n") + "\n  ]\n}\n";
  CHECK(extended("") == whole);
  CHECK(extended("{}\n") == whole);
  CHECK(extended("// mine") == "// mine\n" + whole);
}

TEST_CASE("launch.json: comments and a BOM and CRLF and tabs are kept and followed") {
  const std::string head =
      "\xEF\xBB\xBF// größe ]\r\n{\r\n\t\"configurations\": [\r\n\t\t{\"a\": \"// ] \\\"\",}";
  const std::string tail =
      "\r\n\t], /* ] } */\r\n\t\"compounds\": [{\"configurations\": []}],\r\n}";
  const std::string added = entry("\t", "\r\n");
  CHECK(extended(head + " // mine" + tail) == head + ", // mine" + added + tail);
  CHECK(extended(head + ", // mine  " + tail) == head + ", // mine  " + added + tail);
}

TEST_CASE("launch.json: a broken file is refused with its line and left alone") {
  CHECK(extended("{\n// x\n\"a\": 1 \"b\": 2}")
            .starts_with(" is not valid JSON: parse error at line 3"));
  CHECK(extended("{} /* open").starts_with(" is not valid JSON"));
  CHECK(
      extended(std::string(100000, '[')).starts_with(" is not valid JSON: it is nested over 128"));
  CHECK(extended("[]").starts_with(" is not a launch.json"));
  CHECK(extended(R"({"configurations": {}})").starts_with(" is not a launch.json"));
  CHECK(extended(std::string("\xFF\xFE{\0}\0", 6)).ends_with("Save it as UTF-8."));
}

TEST_CASE("launch.json: whatever stands between its tokens only the entry is added") {
  const std::vector<std::string> fillers = {"",         "",      " ", "\n", "\r\n\t", "/* ], \" */",
                                            "// ]},\n", "/*\n*/"};
  std::mt19937 random(4);
  for (int round = 0; round < 300; ++round) {
    std::string text;
    const char* comma = round % 2 == 0 ? "," : "";
    for (const char* token :
         {"{", R"("x")", ":", R"("configurations")", ",", R"("configurations")", ":", "[", "{", "}",
          comma, "]", ",", R"("y")", ":", "[", "]", comma, "}"}) {
      text += fillers[random() % fillers.size()] + token;
    }
    const std::string result = extended(text);
    nlohmann::json value = Jsonc(result, "result").value();
    REQUIRE(value.at("configurations").at(1).at("name") == "N");
    value["configurations"].erase(1);
    REQUIRE(value == Jsonc(text, "text").value());
    REQUIRE(isSubsequence(text, result));
  }
}

TEST_CASE("envFile: lines are read as people write them") {
  CHECK(environmentIn(
            "\xEF\xBB\xBF"
            "A=1\r\n\r\n  # note\r\nexport B = two  words # note\r\n"
            "C=\"q \\\" #\" # note\nD='$HOME \\'\nE=\nF=a=b#c\nunset G\nH= # note\nA=größe") ==
        Environment{{"A", "größe"},
                    {"B", "two  words"},
                    {"C", "q \" #"},
                    {"D", "$HOME \\"},
                    {"E", ""},
                    {"F", "a=b#c"},
                    {"G", std::nullopt},
                    {"H", ""}});
  CHECK(environmentIn("export = 1\nunset = 2") == Environment{{"export", "1"}, {"unset", "2"}});
  CHECK(environmentIn("# note\rA=1\rKEY=\"two\r\nlines=\"\runset B # note\r") ==
        Environment{{"A", "1"}, {"KEY", "two\nlines="}, {"B", std::nullopt}});
}

TEST_CASE("envFile: a malformed line is skipped with its number and not its text") {
  for (const std::string bad :
       {"secret", "1A=secret", "A=\"secret", "A='secret' y", "=secret", "unset a secret"}) {
    std::vector<std::string> warnings;
    CHECK(environmentIn("A=1\r" + bad + "\rB=\"2\"", warnings) ==
          Environment{{"A", "1"}, {"B", "2"}});
    REQUIRE(warnings.size() == 1);
    CHECK(warnings[0].starts_with("Line 2 of"));
    CHECK(warnings[0].find("secret") == std::string::npos);
  }
}

}  // namespace cudap::config
