#include "e2e/values.hpp"
#include "transport/crypto.hpp"

namespace cudap::test {
namespace {

Json onGpuLine(const std::string& name, const std::string& mark, Json more = Json::object()) {
  more["line"] = lineWith(sourcePath("tests/gpu/" + name + ".cu"), mark);
  return more;
}

void setGpuBreakpoints(Client& client, const std::string& name,
                       const std::vector<Json>& breakpoints) {
  client.set("setBreakpoints", breakpoints, {{"path", sourcePath("tests/gpu/" + name + ".cu")}});
}

Variables runGpuProgramTo(Rig& rig, const std::string& name, const std::string& mark,
                          Json more = Json::object()) {
  more["program"] = simulatedProgram(name);
  rig.client.launch(rig.configuration("", more));
  setGpuBreakpoints(rig.client, name, {onGpuLine(name, mark)});
  rig.client.request("configurationDone");
  return rig.client.locals(rig.client.awaitStop().top);
}

void checkCudaTypes(Client& client, const Variables& locals) {
  checkSummaries(locals, {{"half", "1.5"},
                          {"halves", "(1.5, -0.25)"},
                          {"brain", "3.141"},
                          {"point", "(1.5, 2.5, 3.5)"},
                          {"pixel", "(255, 128, 0, 65)"},
                          {"shape", "(4, 2, 1)"},
                          {"span", "size=2 {10, 20}"},
                          {"pair", "(1, 1.5)"},
                          {"tuple", "(1, 2.5, 3)"},
                          {"some", "5"},
                          {"none", "nullopt"},
                          {"either", "index=1 0.5"},
                          {"wave", "(1, -2i)"},
                          {"counter", "12"},
                          {"period", "33 ms"},
                          {"plain", "{7, 8}"},
                          {"matrix", "2×3 {{1, 2, 3}, {4, 5, 6}}"},
                          {"mapped", "2×1 {10, 20}"}});
  checkRows(client, locals,
            {{"pixel", "x=255 y=128 z=0 w=65 "},
             {"span", "[0]=10 [1]=20 "},
             {"matrix", "[0]={1, 2, 3} [1]={4, 5, 6} "}});
  checkHovers(client, {{"corner[1] + matrix(1,0) + *some + pair.first + span[1]", "35"},
                       {"shape.y + (&point)->z", "5.5"},
                       {"corner[3]", "An index is out of range."}});
}

void checkCudaTypesOnHost(Client& client, const Variables& locals) {
  checkCudaTypes(client, locals);
  checkSummaries(locals, {{"corner", "{4, 5, 6}"},
                          {"success", "cudaSuccess"},
                          {"failure",
                           "cudaErrorIllegalAddress (a kernel has used an invalid address, and the "
                           "context is lost)"}});
}

}  // namespace

TEST_CUSTOM_SETUP("values: CUDA's types are shown on the host and in a kernel - cuda-gdb") {
  needCudaGdb();
  Rig rig(Setup::CudaGdb, {.simulatedGpu = true});
  Client& client = rig.client;
  checkCudaTypesOnHost(client, runGpuProgramTo(rig, "formats", "@host"));
  if (debuggerIs("cuda-11.2")) return rig.finish();

  // Thread t sets corner[0] to t, to 10 + t and to 20 + t.
  setGpuBreakpoints(client, "formats", {onGpuLine("formats", "@kernel")});
  const Variables locals = client.locals(client.resume("continue").top);
  checkCudaTypes(client, locals);
  CHECK_HAS(locals.named("corner").type, "array<int, 3");
  for (const auto& [condition, corner] : {std::pair("corner[0] == 12", "{12, 5, 6}"),
                                          {"matrix(0,2) + 20 == corner[0]", "{23, 5, 6}"}}) {
    setGpuBreakpoints(client, "formats",
                      {onGpuLine("formats", "@kernel", {{"condition", condition}})});
    CHECK(client.locals(client.resume("continue").top).named("corner").value == corner);
  }
  rig.finish();
}

TEST_CUSTOM_SETUP("values: a kernel's logpoint formats its values - cuda-gdb") {
  needCudaGdb();
  skipIf(debuggerIs("cuda-11.2"), "cuda-gdb 11.2 cannot read the variables of these kernels");
  Rig rig(Setup::CudaGdb, {.simulatedGpu = true});
  runGpuProgramTo(rig, "formats", "@host");
  setGpuBreakpoints(
      rig.client, "formats",
      {onGpuLine("formats", "@kernel", {{"logMessage", "{corner} {matrix(1,1)} {some}"}})});
  CHECK(rig.client.continueToExit() == 0);
  CHECK_HAS(rig.client.output("console"), "{0, 5, 6} 5 5\n{10, 5, 6} 5 5\n{20, 5, 6} 5 5\n");
  rig.finish();
}

TEST_CUSTOM_SETUP("values: Thrust's vectors and a GpuMat are read from the GPU - cuda-gdb") {
  needCudaGdb();
  Rig rig(Setup::CudaGdb, {.simulatedGpu = true});
  Client& client = rig.client;
  const Variables locals = runGpuProgramTo(rig, "device_containers", "@ready");
  checkSummaries(locals, {{"onHost", "size=3 {0.5, 1, 1.5}"},
                          {"onDevice", "size=3 {0.5, 1, 1.5}"},
                          {"empty", "size=0 {}"},
                          {"image", "2×3 CV_8UC2"},
                          {"region", "1×2 CV_8UC2, region at x = 1, y = 1"}});
  checkRows(client, locals, {{"onDevice", "[0]=0.5 [1]=1 [2]=1.5 "}});
  CHECK(client.children(locals.named("image").reference).named("[1]").value ==
        "{{7, 8}, {9, 10}, {11, 12}}");
  checkHovers(client, {{"onDevice[2] * onHost.size()", "4.5"}});
  const auto bytesOf = [&](const char* name) {
    return transport::fromBase64(
        client.request("cudap/buffer", {{"expression", name}}).at("data").get<std::string>());
  };
  CHECK(bytesOf("image") == "\1\2\3\4\5\6\7\10\11\12\13\14");
  CHECK(bytesOf("onDevice") == std::string("\0\0\0\x3f\0\0\x80\x3f\0\0\xc0\x3f", 12));
  rig.finish();
}

TEST_CUSTOM_SETUP("values: CUDA's types are shown on the host - no Python") {
  needCudaGdb();
  for (const std::string name : {"formats", "device_containers"}) {
    Rig rig(Setup::PlainGdb, {.simulatedGpu = true});
    const Variables locals =
        runGpuProgramTo(rig, name, name == "formats" ? "@host" : "@ready", gdbWithoutPython());
    if (name == "formats") {
      checkCudaTypesOnHost(rig.client, locals);
    } else {
      // Plain gdb cannot read the GPU's memory.
      checkSummaries(locals, {{"onHost", "size=3 {0.5, 1, 1.5}"},
                              {"onDevice", "size=3 {...}"},
                              {"image", "2×3 CV_8UC2"}});
    }
    rig.finish();
  }
}

}  // namespace cudap::test
