#include "support/workload.hpp"

#include <fmt/core.h>

namespace cudap::test {
namespace {

constexpr const char* workloadText = R"(#include <cstdio>
#include <string>
#include <thread>
#include <vector>
#include <unistd.h>

struct Pose {{ double x, y, z; float heading; }};
struct Camera {{ int width, height; const char* name; Pose pose; }};
struct Limits {{ float low, high; bool strict; }};

void work() {{
  long count = 0;
  Pose pose{{1.5, 2.5, 3.5, 90}};
  Camera camera{{1920, 1080, "front", pose}};
  Limits limits{{0.25f, 0.75f, true}};
  Pose* target = &pose;
  float samples[1000] = {{1, 2, 3}};
  std::vector<int> ids(8, 7);
  std::string line(99, 'x');
{locals}
{lines}
  for (int i = 0; i < 1000; ++i)
    samples[i] = i;  // @loop
  for (int i = 0; i < {printed}; ++i) std::puts(line.c_str());  // @print
  for (;;) {{
    count += 1;
    count += 1;
  }}
}}

void unused(int count) {{  // @unused
{unused}}}

void descend(int depth) {{ depth == 0 ? work() : descend(depth - 1); }}

int main() {{
  for (int i = 1; i < {threads}; ++i) std::thread([] {{ for (;;) pause(); }}).detach();
  descend(3);
}}
)";

long countIn(const View& view) { return std::stol(view.locals.named("count").value); }

}  // namespace

Workload::Workload(const fs::path& folder, Size chosen)
    : size(chosen), source(folder / "workload.cpp"), program(folder / "workload") {
  std::string locals;
  if (size.image)
    locals = "  std::vector<std::vector<float>> image(480, std::vector<float>(640));\n";
  for (int i = size.image ? 9 : 8; i < size.locals; ++i)
    locals += fmt::format("  {} number{} = {};\n", i % 2 == 0 ? "int" : "double", i, i);
  std::string lines = "  count += 1;  // @first\n";
  for (int i = 1; i < countingLines; ++i) lines += "  count += 1;\n";
  std::string unused;
  for (int i = 0; i < size.unusedLines; ++i) unused += "  count += 1;\n";
  writeFile(source, fmt::format(fmt::runtime(workloadText), fmt::arg("unused", unused),
                                fmt::arg("locals", locals), fmt::arg("lines", lines),
                                fmt::arg("threads", size.threads),
                                fmt::arg("printed", size.megabytesPrinted * 10'000)));
  run({CUDAP_COMPILER, "-g", "-pthread", source, "-o", program});
  firstLine = lineWith(source, "@first");
  loopLine = lineWith(source, "@loop");
  printLine = lineWith(source, "@print");
  firstUnusedLine = lineWith(source, "@unused") + 1;
}

View viewOf(Client& client, int thread) {
  View view{thread, {}, {}};
  client.request("threads");
  view.top = client.stack(view.thread, 0, 20).at(0);
  const Json body = client.request("scopes", {{"frameId", view.top.id}});
  for (const Json& scope : body.at("scopes")) {
    if (scope.at("name").get<std::string>().starts_with("Local"))
      view.locals = client.children(scope.at("variablesReference"));
  }
  return view;
}

View viewNextStop(Client& client) { return viewOf(client, client.event("stopped").at("threadId")); }

View stepAndView(Client& client, const View& last) {
  client.request("next", {{"threadId", last.thread}});
  View view = viewNextStop(client);
  if (countIn(view) != countIn(last) + 1) throw std::runtime_error("a step showed a stale value");
  return view;
}

void viewMore(Client& client, const View& view) {
  for (const char* watch : {"pose.x * 2", "target->heading", "camera.width", "samples[2]"})
    client.evaluate(watch, "watch", view.top.id);
  if (std::stol(client.evaluate("count + 1", "watch", view.top.id).value) != countIn(view) + 1)
    throw std::runtime_error("a watch showed a stale value");
  for (const char* name : {"pose", "camera", "limits"}) {
    if (client.children(view.locals.named(name).reference).size() < 3)
      throw std::runtime_error("a struct did not open");
  }
}

}  // namespace cudap::test
