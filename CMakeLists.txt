cmake_minimum_required(VERSION 3.22)
project(cudap VERSION 0.1.0 LANGUAGES CXX)

option(CUDAP_TESTS "Build the tests and the demo" OFF)
option(CUDAP_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(CUDAP_FUZZ "Build the fuzzers, which need clang" OFF)
option(CUDAP_PORTABLE "Link as the packages need: see packaging/build.sh" OFF)
set(CUDAP_TOOLS "${PROJECT_SOURCE_DIR}/.tools" CACHE PATH "Where ./dev puts what the system lacks")

option(CMAKE_UNITY_BUILD "Compile each library as one unit" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)
# Most of a file's time goes into the same templates, so each library is compiled as one unit.
if(CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  # g++ then takes each file for a header, and its coroutines' frames for exported types.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
if(CUDAP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(CUDAP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -O1)
endif()

# ./dev puts libraries here that are newer than the system's.
if(NOT CUDAP_PORTABLE AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CMAKE_PREFIX_PATH "${PROJECT_SOURCE_DIR}/.tools/libssh2" "${PROJECT_SOURCE_DIR}/.tools/boost")
endif()

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS filesystem)
find_package(CLI11 CONFIG REQUIRED)
find_package(EXPAT REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libssh2 REQUIRED IMPORTED_TARGET libssh2>=1.10)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd>=1.4)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
if(libssh2_VERSION VERSION_LESS 1.11)
  message(NOTICE "With libssh2 ${libssh2_VERSION}, RSA keys will not work. docs/getting-started.md says how to get 1.11.")
endif()

include(GNUInstallDirs)
include(cmake/Libraries.cmake)
include(cmake/Agent.cmake)

set(fmt fmt::fmt)
if(CUDAP_PORTABLE)
  set(fmt fmt::fmt-header-only)
  add_link_options(-static-libstdc++ -static-libgcc)
  # RPATH and not RUNPATH, so that LD_LIBRARY_PATH cannot bring in an older libssh2.
  add_link_options(LINKER:--disable-new-dtags)
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/cudap")
else()
  # The installed cudap finds its libraries where the build found them, but for the checkout's own,
  # which are installed with it.
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/cudap")
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

cudap_library(server_support server/support PUBLIC ${fmt} Boost::headers Threads::Threads nlohmann_json::nlohmann_json)
cudap_library(mi mi PRIVATE server_support)
cudap_library(dap dap PUBLIC server_support)
cudap_library(transport transport
  PUBLIC server_support
  PRIVATE OpenSSL::Crypto PkgConfig::libssh2)
# Its macro for Boost.Process must come before any include.
set_source_files_properties(transport/local/local_machine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The replacement for libssh2_session_callback_set is not in 1.10.
target_compile_definitions(transport PRIVATE LIBSSH2_DISABLE_DEPRECATION)
if(CUDAP_PORTABLE)
  # conda-forge has no static Boost.Filesystem. Boost 1.84 can do without it; 1.81 cannot.
  target_compile_definitions(transport PRIVATE BOOST_PROCESS_USE_STD_FS)
  # Linux has had it since 3.12, but the headers of glibc 2.17 do not.
  target_compile_definitions(transport PRIVATE TCP_NOTSENT_LOWAT=25)
else()
  target_link_libraries(transport PRIVATE Boost::filesystem)
endif()
if(Boost_VERSION VERSION_GREATER_EQUAL 1.86)
  find_package(Boost CONFIG REQUIRED COMPONENTS process)
  target_link_libraries(transport PRIVATE Boost::process)
endif()

cudap_library(config server/config PUBLIC server_support PRIVATE EXPAT::EXPAT)
cudap_library(agent_protocol server/agent/protocol PUBLIC PkgConfig::zstd)
target_include_directories(agent_protocol SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
# xxHash is compiled in, and would take most of an upload's time if it were not optimised.
set_source_files_properties(server/agent/protocol/content_hash.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O2;-fno-sanitize=all")
cudap_library(elf_files server/elf PUBLIC server_support PRIVATE PkgConfig::zstd ZLIB::ZLIB)
cudap_library(board server/board PUBLIC config transport agent_protocol elf_files)
cudap_embed_agents(board server/board/agent/agent_builds.cpp)
cudap_library(debugger server/debugger PUBLIC config transport elf_files PRIVATE mi)
cudap_library(session server/session PUBLIC debugger PRIVATE board)
cudap_library(handlers server/handlers PUBLIC session dap)
cudap_library(tools server/tools PUBLIC board session)

file(GLOB_RECURSE board_scripts CONFIGURE_DEPENDS server/board/*.sh)
cudap_embed_scripts(board ${board_scripts})
file(GLOB tools_scripts CONFIGURE_DEPENDS server/tools/scripts/*.sh server/tools/scripts/*.cu)
cudap_embed_scripts(tools ${tools_scripts})
file(GLOB natvis_files CONFIGURE_DEPENDS server/debugger/variables/formatters/natvis/*.natvis)
cudap_embed_scripts(debugger ${natvis_files})
cudap_embed_scripts(transport "${PROJECT_SOURCE_DIR}/transport/ssh/proxy.sh")

file(GLOB subcommands CONFIGURE_DEPENDS server/cli/*.cpp)
list(FILTER subcommands EXCLUDE REGEX "/reference_main[.]cpp$")
add_executable(cudap ${subcommands})
cudap_include_folder(cudap server/cli PRIVATE)
target_link_libraries(cudap PRIVATE handlers tools CLI11::CLI11)
target_compile_definitions(cudap PRIVATE CUDAP_VERSION="${PROJECT_VERSION}")

add_executable(cudap-reference server/cli/reference_main.cpp)
target_link_libraries(cudap-reference PRIVATE config)

include(cmake/Install.cmake)

if(CUDAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CUDAP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
