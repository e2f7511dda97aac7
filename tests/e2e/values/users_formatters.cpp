#include "e2e/values.hpp"

namespace cudap::test {

TEST_WITH_AND_WITHOUT_PYTHON("values: a Natvis file shows the user's types") {
  const fs::path broken = rig.board.host() / "broken.natvis";
  writeFile(broken, "<AutoVisualizer>\n<Type Name='a<b>'/>\n</AutoVisualizer>");
  Json more = debugger;
  more["visualizerFile"] = {broken, programSource("shapes.natvis")};
  const Variables locals = client.locals(rig.runTo("shapes.cpp", "@ready", more).top);
  checkSummaries(locals, {{"point", "(1 | 2)"},
                          {"polar", "{angle = 0.5}"},
                          {"marker", "(3 | 4)"},
                          {"corners", "{(5 | 6), (7 | 8)}"},
                          {"path", "size=1 {(1 | 2)}"},
                          {"idle", "empty"},
                          {"ring", "3 of 4, 10"},
                          {"chain", R"(from "a", 1 long)"},
                          {"index", "{root = 0x, count = 3}"},
                          {"handle", "dock $arg0 größe"},
                          {"odd", "{part = 9}"}});
  checkRows(client, locals,
            {{"point", "x=1 y=2 "},
             {"ring", "[0]=10 [1]=20 [2]=30 "},
             {"chain", R"([0]="a" [1]="b" )"},
             {"index", "key 1=0.25 key 2=0.5 key 3=0.75 "},
             {"handle", "[flags]=0xff x=1 y=2 "}});
  checkSummaries(locals, {{"stack", "{ top=(7 | 8) }"}});
  checkRows(client, locals, {{"stack", "[count]=2 [0]=(5 | 6) [1]=(7 | 8) "}});
  // Of several sizes or pointers, only the first whose condition holds is used.
  checkSummaries(locals, {{"few", "several"}, {"many", "one"}});
  checkRows(client, locals, {{"few", "[second]=5 [0]=4 [1]=5 "}, {"many", "[0]=1 [1]=2 [2]=3 "}});
  checkHovers(client, {{"ring[2] + ring.free() + stack[0].y", "37"}});

  const std::string console = client.output("console");
  CHECK_HAS(console, "Line 2 of " + broken.string() + " is not XML");
  CHECK(occurrences(console, "cudap lacks Natvis's <Synthetic>") == 1);
  // The local named `point` must not pass for the member that geo::Odd lacks.
  CHECK(occurrences(console, "does not fit") == 1);
  CHECK_HAS(console,
            "Line 60 of " + programSource("shapes.natvis").string() + " does not fit geo::Odd");
}

TEST_WITH_AND_WITHOUT_PYTHON("values: the user's Python printers win where there is a Python") {
  const fs::path folder = rig.board.host() / "my printers";
  writeFile(folder / "words.py", "\xEF\xBB\xBFVECTOR = 'größe'\r\n");
  writeFile(folder / "bad.py", "\nraise ValueError('boom')\n");
  writeFile(folder / "shapes.py", R"(import words
class Printer:
    def __init__(self, value, text): self.value, self.text = value, text
    def to_string(self): return self.text
    def children(self): yield "own", gdb.Value(42)
def find(value):
    name = value.type.strip_typedefs().tag or ""
    if name.startswith("std::vector<int"): return Printer(value, "my std::vector")
    if name == "geo::Point" and words.VECTOR: return Printer(value, "a point")
gdb.pretty_printers.append(find)
)");
  Json more = debugger;
  more["printers"] = {folder / "words.py", folder / "bad.py", folder / "shapes.py"};
  more["visualizerFile"] = programSource("shapes.natvis");
  const Variables locals = client.locals(rig.runTo("shapes.cpp", "@ready", more).top);
  checkHovers(client, {{"numbers[1]", "2"}});
  if (!debugger.empty() || !hasWorkingPython()) {
    checkSummaries(locals, {{"numbers", "size=3 {1, 2, 3}"}, {"point", "(1 | 2)"}});
    CHECK_HAS(client.output("console"), "\"printers\" are not loaded");
    return;
  }
  checkSummaries(locals, {{"numbers", "my std::vector = {own = 42}"},
                          {"point", "a point = {own = 42}"},
                          {"path", "size=1 {a point = {own = 42}}"}});
  checkRows(client, locals, {{"numbers", "own=42 "}});
  CHECK_HAS(client.output("console"), (folder / "bad.py").string() + " could not be loaded");
  CHECK_HAS(client.output("console"), "line 2");
}

}  // namespace cudap::test
