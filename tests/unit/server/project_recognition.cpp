#include <doctest/doctest.h>

#include "e2e/fixture.hpp"
#include "server/config/projects/configurations.hpp"

namespace cudap::config {
namespace {

using ProjectFiles = std::map<std::string, std::string>;
using ProgramPaths = std::vector<std::string>;
using test::checkHas;

void writeProject(const test::Scratch& folder, const ProjectFiles& files) {
  for (const auto& [name, text] : files) test::writeFile(folder / name, text);
}

std::vector<NewConfiguration> recognised(const ProjectFiles& files) {
  const test::Scratch folder;
  writeProject(folder, files);
  return configurationsFor(folder.path());
}

ProgramPaths programsOf(const std::vector<NewConfiguration>& found) {
  ProgramPaths paths;
  for (const NewConfiguration& each : found) paths.push_back(each.boardProgram);
  return paths;
}

/// Runs each configuration's real build, which must make its program with debug information.
ProgramPaths programsBuilt(const ProjectFiles& files) {
  const test::Scratch folder;
  writeProject(folder, files);
  const std::vector<NewConfiguration> found = configurationsFor(folder.path());
  std::set<std::string> commands;
  for (const NewConfiguration& each : found) {
    if (commands.insert(each.build.command).second)
      test::run({"env", "-C", folder.path(), "bash", "-c", each.build.command + " 2>&1"});
    CHECK_HAS(test::readFile(folder / each.boardProgram), ".debug_info");
  }
  return programsOf(found);
}

constexpr const char* emptyMain = "int main() { return 0; }\n";

}  // namespace

TEST_CASE("projects: the executables of a CMake project are where CMake puts them") {
  const ProjectFiles files = {
      {"CMakeLists.txt",
       "\xEF\xBB\xBF"
       "CMAKE_MINIMUM_REQUIRED (VERSION 3.10)\r\nPROJECT(demo C) # add_executable(no a.c)\r\n"
       "#[[\r\nadd_executable(never a.c)\r\n]]\r\n"
       "set(CMAKE_BUILD_TYPE Release)\r\noption(WITH_TOOLS \"Tools (slow)\" OFF)\r\n"
       "if(WIN32 OR WITH_TOOLS)\r\n add_executable(tool a.c)\r\nelseif(NOT APPLE)\r\n"
       " add_executable(${PROJECT_NAME}_main a.c)\r\nelse()\r\n add_executable(mac "
       "a.c)\r\nendif()\r\n"
       "add_executable(found IMPORTED)\r\nadd_executable(renamed a.c)\r\n"
       "set_target_properties(renamed PROPERTIES OUTPUT_NAME \"größe 2\"\r\n"
       "  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)\r\n"
       "include(cmake/Samples.cmake)\r\nadd_subdirectory(\"my samples\")\r\n"},
      {"cmake/Samples.cmake",
       "function(sample file)\n get_filename_component(name ${file} NAME_WE)\n"
       " add_executable(${name} ${file})\nendfunction()\n"},
      {"my samples/CMakeLists.txt",
       "file(GLOB files *.c)\nforeach(file IN LISTS files)\n sample(${file})\nendforeach()\n"
       "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/out)\nadd_executable(last one.c)\n"},
      {"a.c", emptyMain},
      {"my samples/one.c", emptyMain},
      {"my samples/two.c", emptyMain}};
  CHECK(programsBuilt(files) == ProgramPaths{"build-debug/demo_main", "bin/größe 2",
                                             "build-debug/my samples/one",
                                             "build-debug/my samples/two", "build-debug/out/last"});
  CHECK(recognised(files).at(0).build.exclude == ProgramPaths{"/bin/größe 2"});
}

TEST_CASE("projects: CUDA's flags go where a CMake project leaves them alone") {
  const auto command = [](const std::string& lines) {
    return recognised({{"CMakeLists.txt", lines + "\nadd_executable(a a.cu)"}}).at(0).build.command;
  };
  CHECK(command("project(a CXX)").find("CUDAP") == std::string::npos);
  CHECK_HAS(command("enable_language(CUDA)\nset(CMAKE_CUDA_FLAGS -O3)\n"
                    "if(NOT CMAKE_BUILD_TYPE)\nset(CMAKE_BUILD_TYPE Release)\nendif()\n"
                    "set(CMAKE_CUDA_FLAGS_DEBUG \"${CMAKE_CUDA_FLAGS_DEBUG} -O0\")"),
            "-DCMAKE_CUDA_FLAGS_DEBUG=\"$CUDAP_NVCC_FLAGS\"");
  CHECK_HAS(command("project(a CUDA)\nset(CMAKE_CUDA_FLAGS_DEBUG -g)"), "-DCMAKE_CUDA_FLAGS=");
  CHECK_HAS(command("project(a CUDA)\nset(CMAKE_BUILD_TYPE Release)"), "CUDA_FLAGS_RELEASE=");
  CHECK_HAS(command("find_package(CUDA)\ncuda_add_library(b b.cu)"), "-DCUDA_NVCC_FLAGS_DEBUG=");
}

TEST_CASE("projects: the executables of a Makefile are where make puts them") {
  const ProjectFiles files = {
      {"Makefile",
       "include names.mk\nSOURCES := $(wildcard samples/*.c)\n"
       "BINS = $(patsubst samples/%.c,out/%,\\\n  $(SOURCES)) # The samples\n"
       "ifeq ($(shell uname -s),Darwin)\n  NAME = mac\nelse\n  NAME ?= app\nendif\n"
       ".PHONY: all run\nall: $(NAME) $(BINS) libx.so\n\t$(MAKE) -C tool\n"
       "$(NAME): $(OBJECTS)\n\t@echo gcc -o no\n\t${LINKER} -o $@ $^\n"
       "$(BINS): out/%: samples/%.c\n\t@mkdir -p out\n\tgcc $< -o $@\n"
       "libx.so: a.c ; $(CC) -shared -fPIC $< -o $@\n"
       "run: extra\n\tfalse\n"},
      {"names.mk", "LINKER = cc\nMAIN = a.c\nOBJECTS = $(MAIN:.c=.o)\n"},
      {"tool/Makefile", "tool: t.c\n\t$(CC) t.c\n"},
      {"a.c", emptyMain},
      {"extra.c", emptyMain},
      {"tool/t.c", emptyMain},
      {"samples/one.c", emptyMain}};
  CHECK(programsBuilt(files) == ProgramPaths{"./app", "out/one", "tool/a.out", "./extra"});
  CHECK(recognised(files).at(0).build.exclude ==
        ProgramPaths{"*.o", "*.d", "/app", "/extra", "/libx.so", "/out/one", "/tool/a.out"});
}

TEST_CASE("projects: a Makefile's sources and objects are not taken for executables") {
  CHECK(programsBuilt(
            {{"Makefile",
              "LINK :=\nLINK += $(FLAGS)\nFLAGS = -c\nC := $(shell which gcc)\n"
              "app: a.c.o\n\t$(C) $(LINK) -o $@ $^\na.c.o: a.c\n\t$(C) $(FLAGS) -o $@ $<\n"},
             {"a.c", emptyMain}}) == ProgramPaths{"./app"});
}

TEST_CASE("projects: nvcc gets its flags however a Makefile names it") {
  const auto build = [](const std::string& compiler) {
    return recognised({{"Makefile", "CUDA ?= /usr/local/cuda\nCC = $(CUDA)/bin/nvcc\na: a.cu\n\t" +
                                        compiler + " -o a a.cu\n"},
                       {"a.cu", "#include \"more/kernels.cu\"\n"}})
        .at(0)
        .build;
  };
  CHECK(build("$(QUIET) $(CC)").command ==
        "make -j4 --eval \"%: private CC += $CUDAP_NVCC_FLAGS\"");
  CHECK_HAS(build("nvcc").command, "nvcc() { command nvcc \"$@\" $CUDAP_NVCC_FLAGS; }");
  CHECK_HAS(build("$(CUDA)/bin/nvcc").command, "NVCC_APPEND_FLAGS=\"$CUDAP_NVCC_FLAGS\" make");
  CHECK(build("nvcc").rebuildOn ==
        ProgramPaths{"Makefile", "*.mk", "*.cuh", "*.h", "*.hpp", "kernels.cu"});
  CHECK(build("nvcc -MMD").rebuildOn == ProgramPaths{"Makefile", "*.mk"});
}

TEST_CASE("projects: a colcon workspace has the executables of each package") {
  const std::vector<NewConfiguration> found = recognised(
      {{"src/a/package.xml", "<package><name> vision </name></package>"},
       {"src/a/CMakeLists.txt",
        "project(vision CXX CUDA)\nament_auto_add_executable(${PROJECT_NAME}_node a.cpp)\n"
        "rclcpp_components_register_node(lib PLUGIN \"a::B\" EXECUTABLE filter)"},
       {"src/old/package.xml", "<package><name>old</name></package>"},
       {"src/old/CMakeLists.txt", "add_executable(ignored a.cpp)"},
       {"src/old/COLCON_IGNORE", ""}});
  REQUIRE(programsOf(found) == ProgramPaths{"build/vision/vision_node", "build/vision/filter"});
  CHECK_HAS(found[0].build.command, "colcon build --packages-up-to vision --cmake-args");
  CHECK_HAS(found[0].build.command, "$CUDAP_NVCC_FLAGS");
  CHECK_HAS(found[0].setup, ". install/setup.bash");
}

TEST_CASE("projects: a CUDA file with a main is a project by itself") {
  const std::vector<NewConfiguration> found =
      recognised({{"it's; a.cu", "int\nmain() {}"}, {"kernels.cu", "void domain();"}});
  REQUIRE(programsOf(found) == ProgramPaths{"./it's; a"});
  CHECK(found[0].build.command == R"(nvcc $CUDAP_NVCC_FLAGS './it'\''s; a.cu' -o './it'\''s; a')");
}

TEST_CASE("projects: a build file that is cut off or never ends gives no executable") {
  for (const char* text : {"add_executable(${ELSEWHERE} a.c)", "if(", "set(a \"${", "#[[", ")))",
                           "include(CMakeLists.txt)\ninclude(CMakeLists.txt)", "foreach(a)",
                           "macro(m)\nset(a ${a}${a})\nm()\nm()\nendmacro()\nm()"})
    CHECK(recognised({{"CMakeLists.txt", text}}).empty());
  for (const char* text : {"A = $(A)$(A)\n$(A):\n", "include Makefile", "a: a\n\tmake -C .", "$(",
                           "ifeq\nelse\nendif\nendif\n=\n:", "a:\n\tcc -o $(shell date) a.c"})
    CHECK(recognised({{"Makefile", text}}).empty());
}

}  // namespace cudap::config
