#include <fmt/core.h>

#include "e2e/values.hpp"

namespace cudap::test {
namespace {

void checkStandardTypes(Client& client, const Variables& locals) {
  checkSummaries(
      locals, {
                  {"numbers", "size=3 {10, 20, 30}"},
                  {"flags", "size=3 {true, false, true}"},
                  {"words", R"(size=2 {"one", "größe"})"},
                  {"grid", "size=2 {size=2 {1, 2}, size=1 {3}}"},
                  {"corner", "{4, 5, 6}"},
                  {"nothing", "{}"},
                  {"name", R"("cam")"},
                  {"scripts", R"("Привет 世界 🙂")"},
                  {"binary", R"("a\000b")"},
                  {"wide", R"(L"größe 世界")"},
                  {"utf16", R"(u"größe")"},
                  {"view", R"("Привет")"},
                  {"queue", "size=303 {-3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12...}"},
                  {"single", "{7, 8}"},
                  {"gains", R"(size=3 {["größe"] = 3, ["left"] = 1, ["right"] = 2})"},
                  {"labels", R"(size=2 {[1] = "one", [2] = "two"})"},
                  {"twice", "size=2 {[1] = 97 'a', [1] = 98 'b'}"},
                  {"primes", "size=3 {2, 3, 5}"},
                  {"rolls", "size=2 {6, 6}"},
                  {"places", R"(size=1 {["dock"] = {x = 5, y = 6}})"},
                  {"pairs", "size=1 {[1] = 2}"},
                  {"seen", "size=1 {42}"},
                  {"repeats", "size=2 {9, 9}"},
                  {"empty", "size=0 {}"},
                  {"pair", R"((1, "one"))"},
                  {"tuple", R"((1, "two", 3.5, 4))"},
                  {"some", "5"},
                  {"none", "nullopt"},
                  {"either", R"(index=1 "hi")"},
                  {"owner", "0x {x = 1, y = 2}"},
                  {"nobody", "nullptr"},
                  {"shared", "0x {x = 3, y = 4}"},
                  {"weak", "0x {x = 3, y = 4}"},
                  {"expired", "expired"},
                  {"counter", "12"},
                  {"ready", "true"},
                  {"level", "0.5"},
                  {"latest", "0x"},
                  {"period", "33 ms"},
                  {"elapsed", "1.5 s"},
                  {"frames", "3 × 1/30 s"},
                  {"rig", R"({id = 4, gains = size=1 {["left"] = 1}, origin = {x = 1, y = 2}})"},
              });
  CHECK_HAS(locals.named("path").value, "{{x = 1, y = 2}, {x = 3, y = 4}}");
  CHECK_HAS(locals.named("track").value, "{6}, laps = 3}");
  checkRows(client, locals,
            {
                {"numbers", "[0]=10 [1]=20 [2]=30 "},
                {"flags", "[0]=true [1]=false [2]=true "},
                {"path", "[0]={x = 1, y = 2} [1]={x = 3, y = 4} "},
                {"single", "[0]=7 [1]=8 "},
                {"gains", R"(["größe"]=3 ["left"]=1 ["right"]=2 )"},
                {"twice", "[1]=97 'a' [1] #2=98 'b' "},
                {"primes", "[0]=2 [1]=3 [2]=5 "},
                {"places", R"(["dock"]={x = 5, y = 6} )"},
                {"tuple", R"([0]=1 [1]="two" [2]=3.5 [3]=4 )"},
                {"either", R"(value="hi" )"},
                {"where", "value={x = 7, y = 8} "},
                {"owner", "x=1 y=2 "},
                {"shared", "x=3 y=4 [use count]=2 "},
            });
  // A deque keeps its elements in blocks of 128.
  CHECK(rowsOf(client.children(locals.named("queue").reference, {{"start", 130}, {"count", 2}})) ==
        "[130]=127 [131]=128 ");
  CHECK(client.output("console").find("failed") == std::string::npos);
}

Variables runBuiltBy(Rig& rig, const fs::path& compiler, const std::string& flag) {
  const fs::path program = rig.board.host() / "standard";
  run({compiler, "-std=c++17", "-g", flag, "-static-libstdc++", programSource("standard.cpp"), "-o",
       program});
  return rig.client.locals(rig.runTo("standard.cpp", "@ready", {{"program", program}}).top);
}

}  // namespace

TEST_WITH_AND_WITHOUT_PYTHON("values: each type of the C++ library is shown") {
  const Variables locals = client.locals(rig.runTo("standard.cpp", "@ready", debugger).top);
  checkStandardTypes(client, locals);
  checkSummaries(locals, {{"span", "size=2 {20, 30}"}, {"fixed", "size=3 {4, 5, 6}"}});
  CHECK(locals.named("path").length == 2);
}

TEST_ON(CudaGdb, "values: the C++ library of GCC 7 is shown") {
  skipIf(!platform().debugger.empty(), "it builds its own program");
  const fs::path compiler = toolPath("gcc-7/bin/x86_64-conda-linux-gnu-g++");
  checkStandardTypes(client, runBuiltBy(rig, compiler, "-O0"));
}

TEST_ON(CudaGdb, "values: the C++ library's old ABI is shown") {
  skipIf(!platform().debugger.empty(), "it builds its own program");
  checkStandardTypes(client, runBuiltBy(rig, CUDAP_COMPILER, "-D_GLIBCXX_USE_CXX11_ABI=0"));
}

TEST_WITH_AND_WITHOUT_PYTHON("values: expressions understand the C++ library") {
  const Variables locals = client.locals(rig.runTo("standard.cpp", "@ready", debugger).top);
  checkHovers(client, {
                          {R"(gains["left"] + gains.at("größe"))", "4"},
                          {R"(gains["lef"])", "A key is not in its map."},
                          {R"(gains.count("zero") + gains.size())", "3"},
                          {R"(rig.gains["left"])", "1"},
                          {"gains.contains(name)", "false"},
                          {R"(labels[gains["right"]])", R"("two")"},
                          {R"(labels.at(1) == "one")", "true"},
                          {R"(places["dock"].y)", "6"},
                          {"primes.contains(3) && !seen.count(41)", "true"},
                          {"*owner", "{x = 1, y = 2}"},
                          {"owner->y * (*shared).x", "6"},
                          {"*nobody", "A pointer is null."},
                          {"nobody && *nobody > 0", "false"},
                          {"owner != nullptr", "true"},
                          {"block[1]", "4"},
                          {"2 * *some", "10"},
                          {"none->x", "An optional is empty."},
                          {"none.has_value() ? 1 : where->y", "8"},
                          {R"(name == "cam" && "ca" != name && name != "came")", "true"},
                          {R"(view == "Привет")", "true"},
                          {R"(binary == "a\0b")", "true"},
                          {"name == words[0]", "false"},
                          {"queue[0] + queue.back()", "296"},
                          {"path.back().y + path.size()", "6"},
                          {"span[1]", "30"},
                          {"span[2]", "An index is out of range."},
                          {"counter.load() + period.count()", "45"},
                      });

  const Variable entry = client.children(locals.named("places").reference).at(0);
  CHECK(client.children(entry.reference).named("y").expression == R"(places["dock"].y)");
  const Json change = {{"variablesReference", locals.named("gains").reference},
                       {"name", R"(["right"])"},
                       {"value", "7"}};
  client.children(locals.named("gains").reference);
  CHECK(client.request("setVariable", change).at("value") == "7");
  // The operator would have added the key.
  CHECK_HAS(client.expectError("evaluate", {{"expression", "labels[mask]"}, {"context", "repl"}}),
            "not in its map");
  CHECK(client.evaluate(R"(labels.size() * gains["right"])").value == "14");
}

TEST_WITH_AND_WITHOUT_PYTHON("values: conditions and logpoints understand the C++ library") {
  rig.runTo("standard.cpp", "@ready", debugger);
  const Json source = {{"path", programSource("standard.cpp")}};
  // The program visits "imu", "cam", "camera" and "cam", and counts them in gains["left"].
  const auto set = [&](const Json& more) {
    client.set("setBreakpoints", {onLine("standard.cpp", "@visit", more)}, source);
  };
  set({{"condition", R"(name == "cam" && limit && at->x == 3)"}});
  client.resume("continue");
  CHECK(client.evaluate(R"(gains["left"])").value == "2");
  set({{"condition", R"(gains["left"] > *limit - 2)"}});
  client.resume("continue");
  CHECK(client.evaluate(R"(gains["left"])").value == "4");
  CHECK(client.output("console").find("failed") == std::string::npos);
}

TEST_WITH_AND_WITHOUT_PYTHON("values: a logpoint formats its values from the first hit on") {
  rig.runTo("standard.cpp", "@ready", debugger);
  const Json logpoint = {
      {"condition", R"(name != "camera")"},
      {"logMessage", R"({name} {gains["left"]} {limit} {*at} {gains["up"]} {gains})"}};
  client.set("setBreakpoints", {onLine("standard.cpp", "@visit", logpoint)},
             {{"path", programSource("standard.cpp")}});
  CHECK(client.continueToExit() == 0);
  std::string lines;
  for (const auto& [name, count] : {std::pair("imu", "1"), {"cam", "2"}, {"cam", "4"}}) {
    lines +=
        fmt::format(
            R"("{0}" {1} 5 {{x = 3, y = 4}} <A key is not in its map.> size=3 {{["größe"] = 3, ["left"] = {1}, ["right"] = 2}})",
            name, count) +
        "\n";
  }
  CHECK_HAS(client.output("console"), lines);
}

TEST_WITH_AND_WITHOUT_PYTHON("values: a pointer to a base class opens as the derived object") {
  const Variables locals = client.locals(rig.runTo("standard.cpp", "@ready", debugger).top);
  for (const char* name : {"sensor", "alias", "device"}) {
    INFO(name);
    const Variables members = client.children(locals.named(name).reference);
    CHECK(members.named("modes").value == "size=2 {720, 1080}");
    CHECK(client.children(members.named("robot::parts::Named").reference).named("name").value ==
          R"("cam")");
    CHECK(client.evaluate(members.named("modes").expression).length == 2);
  }
  // Its first member has a virtual table, but it has none itself.
  CHECK(client.children(client.evaluate("&mount").reference).named("angle").value == "45");
}

TEST_WITH_AND_WITHOUT_PYTHON("values: each has a raw view and takes the formats") {
  const Variables locals = client.locals(rig.runTo("standard.cpp", "@ready", debugger).top);
  const Variables named = client.children(locals.named("gains").reference, {{"filter", "named"}});
  REQUIRE(named.size() == 1);
  CHECK(client.children(named.named("[raw]").reference).named("_M_t").reference != 0);
  CHECK(client.children(locals.named("gains").reference, {{"filter", "indexed"}}).size() == 3);
  CHECK(client.children(client.evaluate("name,!").reference).named("_M_string_length").value ==
        "3");
  const Variables pair =
      client.children(client.children(locals.named("pair").reference).named("[raw]").reference);
  CHECK(pair.named("second").value == R"("one")");
  checkHovers(client, {{"mask,b", "0b1010"},
                       {"mask,o", "012"},
                       {"name[0],d", "99"},
                       {"side,d", "1"},
                       {"0.5,b", "0.5"},
                       {"primes,b", "size=3 {0b10, 0b11, 0b101}"},
                       {"tuple,x", R"((0x1, "two", 3.5, 0x4))"}});
  const Json hex = {{"format", {{"hex", true}}}};
  CHECK(rowsOf(client.children(locals.named("seen").reference, hex)) == "[0]=0x2a ");
  CHECK(client.request("evaluate", {{"expression", "mask,d"}, {"format", {{"hex", true}}}})
            .at("result") == "10");
}

TEST_WITH_AND_WITHOUT_PYTHON("values: large ones open by pages and long strings come whole") {
  const Variables locals = client.locals(rig.runTo("standard.cpp", "@large", debugger).top);
  const auto page = [&](const char* name, int start) {
    return rowsOf(client.children(locals.named(name).reference,
                                  {{"filter", "indexed"}, {"start", start}, {"count", 2}}));
  };
  CHECK(locals.named("squares").length == 25'000);
  for (const int start : {24'998, 1012, 24'003, 0}) {
    CHECK(page("squares", start) == fmt::format("[{}]={} [{}]={} ", start,
                                                start % 1000 * (start % 1000), start + 1,
                                                (start % 1000 + 1) * (start % 1000 + 1)));
  }
  CHECK(page("chain", 2999) == "[2999]=2999 ");
  CHECK(client.children(locals.named("chain").reference).named("[2000..2999]").length == 1000);
  checkHovers(client, {{"squares[24012] + hashed[7]", "151"}});

  const Variable tile = client.children(locals.named("tiles").reference).at(2);
  CHECK(tile.value == R"({first = 7, pixels = "", last = 11})");
  checkHovers(client, {{"tiles[2].last + tiles[0].first", "18"}, {"tiles[2]", tile.value}});
  CHECK(tile.type == "robot::parts::Tile");
  CHECK(client.evaluate("tiles[2]").type == "robot::parts::Tile");
  const Variables members = client.children(tile.reference);
  CHECK(members.named("last").value == "11");
  CHECK(members.named("pixels").value == R"("")");

  const std::string essay = '"' + std::string(70'000, 'a') + "end\"";
  CHECK(locals.named("essay").value.size() < 250);
  for (const char* context : {"clipboard", "repl"}) {
    CHECK((client.evaluate("essay", context).value == essay));
    CHECK(client.evaluate("letters", context).value.ends_with(essay));
  }
  CHECK(client.evaluate("letters", "watch").value.size() < 250);
  const std::string cut = client.evaluate("novel", "clipboard").value;
  CHECK((cut == '"' + std::string(1 << 20, 'b') + "\"..."));
}

TEST_WITH_AND_WITHOUT_PYTHON(
    "values: what is not constructed or has a cycle gives a bounded answer") {
  rig.start("standard.cpp", {"@unconstructed", "@cycles"}, debugger);
  // The stack holds the bytes 0x00, 0x55 and 0xff in turn.
  for (int round = 0; round < 3; ++round) {
    const Variables locals =
        client.locals((round == 0 ? client.awaitStop() : client.resume("continue")).top);
    CHECK(locals.size() == 10);
    for (const Variable& variable : locals) {
      INFO(variable.name);
      CHECK(variable.value.size() < 1000);
      if (variable.reference != 0) CHECK(client.children(variable.reference).size() <= 1002);
    }
    if (round > 0) CHECK(locals.named("gains").value == "<not constructed, or damaged>");
  }
  const Variables locals = client.locals(client.resume("continue").top);
  checkSummaries(locals, {{"chain", "size=3 {1, 2, 3}"},
                          {"single", "{1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1...}"},
                          {"tree", "size=3 {<unreadable>}"}});
  checkRows(client, locals,
            {{"single", "[0]=1 [1]=2 [2]=3 [3]=<the links lead back to an earlier node> "},
             {"tree", "[0]=<the links end here, or are damaged> "}});
  checkHovers(client, {{"tree[0]", "The search was given up after 100000 entries."}});
  CHECK(locals.named("ring").value.size() < 300);
  CHECK(client.children(locals.named("nested").reference).named("branches").length == 1);
}

TEST_ON(CudaGdb, "values: a core dump has formatted values") {
  skipIf(!platform().debugger.empty(), "it makes its own dump");
  const fs::path core = rig.board.host() / "core";
  run({"gdb", "-nx", "-batch-silent", "-ex",
       fmt::format("break {}", lineOf("standard.cpp", "@ready")), "-ex", "run", "-ex",
       "gcore " + core.string(), builtProgram("standard")});
  client.launch(rig.configuration("standard", {{"request", "attach"}, {"coreFile", core}}));
  client.request("configurationDone");
  checkStandardTypes(client, client.locals(client.awaitStop().top));
  checkHovers(client, {{R"(gains["left"] + (name == "cam"))", "2"}});
}

}  // namespace cudap::test
