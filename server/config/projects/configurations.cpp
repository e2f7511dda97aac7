#include "server/config/projects/configurations.hpp"

#include <algorithm>
#include <fstream>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "server/config/files/user_file.hpp"
#include "server/config/files/xml.hpp"
#include "server/config/projects/cmake_project.hpp"
#include "server/config/projects/make_project.hpp"
#include "server/config/shell_words.hpp"
#include "server/support/text.hpp"

// The commands work with JetPack 4's CMake 3.10, make 4.1 and nvcc 10.2. They have no `${`, which
// an editor would take for one of its own variables.
namespace cudap::config {
namespace {

using Configurations = std::vector<NewConfiguration>;

NewConfiguration building(const Executable& executable, Build build) {
  // A bare name would be looked up on PATH if the build did not make it.
  const std::string start = contains(executable.path, "/") ? "" : "./";
  return {
      .name = executable.name, .boardProgram = start + executable.path, .build = std::move(build)};
}

/// Returns the variable for the build type's flags or, if the project overwrites that, the one for
/// all types.
std::string flagsVariable(const CMakeProject& project, const std::string& general) {
  const std::string own = general + "_" + project.buildType;
  return project.overwritten.contains(own) ? general : own;
}

std::string cmakeOptions(const std::vector<CMakeProject>& projects) {
  std::set<std::string> options = {"-DCMAKE_BUILD_TYPE=Debug"};
  for (const CMakeProject& project : projects) {
    for (const char* flags : {"CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"}) {
      if (const std::string name = flagsVariable(project, flags); !name.ends_with("_DEBUG"))
        options.insert("-D" + name + "=-g");
    }
    // The flags name the SM too, since CMake before 3.18 has no CMAKE_CUDA_ARCHITECTURES.
    if (project.hasCudaLanguage) {
      options.insert("-DCMAKE_CUDA_ARCHITECTURES=$CUDAP_SM");
      options.insert("-D" + flagsVariable(project, "CMAKE_CUDA_FLAGS") + "=\"$CUDAP_NVCC_FLAGS\"");
    }
    if (project.usesFindCuda) {
      options.insert("-D" + flagsVariable(project, "CUDA_NVCC_FLAGS") +
                     "=\"$(echo $CUDAP_NVCC_FLAGS | tr ' ' ';')\"");
    }
  }
  return fmt::format("{}", fmt::join(options, " "));
}

Configurations forCMake(const HostPath& folder) {
  // With no board, the build happens in place, and must leave the user's own `build` alone.
  const CMakeProject project = readCMakeProject(folder, "", "build-debug");
  const std::string command =
      fmt::format("mkdir -p build-debug && cd build-debug && cmake .. {} && cmake --build . -- -j4",
                  cmakeOptions({project}));
  Configurations found;
  for (const Executable& executable : project.executables)
    found.push_back(building(executable, {"", command, project.productsAmongSources}));
  return found;
}

/// Returns an empty string for a package of ROS 1, which colcon does not usually build.
std::string packageNameIn(const HostPath& manifest) {
  std::string name;
  for (const XmlElement& element : parseXml(readUserBytes(manifest), manifest).children) {
    if (element.name == "name") name = trimmed(element.text);
    if (element.name == "buildtool_depend" && trimmed(element.text) == "catkin" &&
        element["condition"].empty())
      return "";
  }
  return name;
}

Configurations forColcon(const HostPath& folder) {
  std::vector<std::string> manifests = filesMatching(folder, "package.xml");
  if (manifests.empty() && filesMatching(folder, "CMakeLists.txt").empty())
    manifests = filesNamed(folder, "src", "package.xml");
  std::vector<std::string> names;
  std::vector<CMakeProject> packages;
  for (const std::string& manifest : manifests) {
    const std::string name = packageNameIn(folder / manifest);
    if (name.empty()) continue;
    names.push_back(name);
    packages.push_back(readCMakeProject(folder, BoardPath(manifest).parent(), "build/" + name));
  }
  const std::string options = cmakeOptions(packages);
  Configurations found;
  for (std::size_t i = 0; i < packages.size(); ++i) {
    const std::string command = fmt::format("colcon build --packages-up-to {} --cmake-args {}",
                                            quotedForShell(names[i]), options);
    for (const Executable& executable : packages[i].executables) {
      found.push_back(building(executable, {"", command, packages[i].productsAmongSources}));
      found.back().setup =
          "for ros in /opt/ros/*; do [ -x $ros/bin/ros2 ] && . $ros/setup.bash && break; done; "
          "[ ! -f install/setup.bash ] || . install/setup.bash";
    }
  }
  return found;
}

/// A Makefile has no standard variable for more flags, so they go after each compiler's name.
std::string makeCommand(const MakeProject& project) {
  std::string functions;
  std::string environment;
  std::string options;
  const auto addFlags = [&](const std::string& compiler, const std::string& flags) {
    const bool isReference = compiler.starts_with("$(") || compiler.starts_with("${");
    const std::string variable = isReference ? compiler.substr(2, compiler.size() - 3) : "";
    if (isShellName(variable)) {
      // Unlike `NVCC=...`, this keeps the Makefile's own value.
      options += fmt::format(" --eval \"%: private {} += {}\"", variable, flags);
    } else if (!contains(compiler, "/") && quotedForShell(compiler) == compiler) {
      functions +=
          fmt::format("{0}() {{ command {0} \"$@\" {1}; }}; export -f {0}; ", compiler, flags);
    } else if (flags != "-g") {
      // A path cannot be a function's name. nvcc reads this variable from 11.5 on.
      environment = fmt::format("NVCC_APPEND_FLAGS=\"{}\" ", flags);
    }
  };
  for (const std::string& compiler : project.cudaCompilers) addFlags(compiler, "$CUDAP_NVCC_FLAGS");
  for (const std::string& compiler : project.hostCompilers) addFlags(compiler, "-g");
  return functions + environment + "make -j4" + (functions.empty() ? "" : " SHELL=bash") + options;
}

/// Returns patterns for the names of headers, and of any source that another includes.
std::set<std::string> includedFiles(const HostPath& folder) {
  std::set<std::string> patterns = {"*.h", "*.hpp", "*.cuh"};
  for (const std::string& source : filesNamed(folder, "", "*.[ch]*")) {
    if (!contains(".c.cc.cpp.cxx.cu.cuh.h.hpp.", BoardPath(source).extension() + ".")) continue;
    std::ifstream file((folder / source).file());
    for (std::string line; std::getline(file, line);) {
      std::string_view rest = line;
      if (!contains(takeField(rest, '"'), "#include")) continue;
      const std::string name = BoardPath(takeField(rest, '"')).name();
      const std::string extension = BoardPath(name).extension();
      if (!name.empty())
        patterns.insert(extension.starts_with(".h") || extension == ".cuh" ? "*" + extension
                                                                           : name);
    }
  }
  return patterns;
}

Configurations forMake(const HostPath& folder) {
  const MakeProject project = readMakeProject(folder);
  // The products of a build on this machine would look up to date on the board.
  Build build{"", makeCommand(project), {"*.o", "*.d"}, filesMatching(folder, "*akefile")};
  build.rebuildOn.emplace_back("*.mk");
  for (const std::string& path : project.products) build.exclude.push_back("/" + path);
  if (!project.tracksHeaders)
    std::ranges::copy(includedFiles(folder), std::back_inserter(build.rebuildOn));
  Configurations found;
  for (const auto& [executable, goal] : project.programs) {
    found.push_back(building(executable, build));
    if (!goal.empty()) found.back().build.command += " " + quotedForShell(goal);
  }
  return found;
}

Configurations forCudaFiles(const HostPath& folder) {
  Configurations found;
  for (const std::string& file : filesMatching(folder, "*.cu")) {
    const std::string text = boost::replace_all_copy(readBuildFile(folder / file), "\n", " ");
    if (!contains(text, " main(") && !contains(text, " main (")) continue;
    const std::string name = BoardPath(file).stem();
    const std::string command =
        fmt::format("nvcc $CUDAP_NVCC_FLAGS {} -o {}", quotedForShell("./" + file),
                    quotedForShell("./" + name));
    found.push_back(building({name, name}, {"", command, {"/" + name}}));
  }
  return found;
}

}  // namespace

Configurations configurationsFor(const HostPath& folder) {
  for (const auto recognise : {forColcon, forCMake, forMake}) {
    if (Configurations found = recognise(folder); !found.empty()) return found;
  }
  // A file that belongs to a build is unlikely to compile by itself.
  const bool hasBuild = !filesMatching(folder, "CMakeLists.txt").empty() ||
                        !filesMatching(folder, "*akefile").empty();
  return hasBuild ? Configurations() : forCudaFiles(folder);
}

}  // namespace cudap::config
