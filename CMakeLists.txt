cmake_minimum_required(VERSION 3.22)
project(cudap VERSION 0.1.0 LANGUAGES CXX)

option(CUDAP_TESTS "Build the tests and the demo" OFF)
option(CUDAP_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(CUDAP_FUZZ "Build the fuzzers, which need clang" OFF)
option(CUDAP_PORTABLE "Link as the packages need: see packaging/build.sh" OFF)
set(CUDAP_TOOLS "${PROJECT_SOURCE_DIR}/.tools" CACHE PATH "Where ./dev puts what the system lacks")
set(CUDAP_LIBGIT2 "" CACHE PATH "A static libgit2 that ./dev has built, in place of the system's")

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
  if(NOT CUDAP_LIBGIT2 AND EXISTS "${CUDAP_TOOLS}/libgit2/lib/libgit2.a")
    set(CUDAP_LIBGIT2 "${CUDAP_TOOLS}/libgit2")
  endif()
endif()

if(WIN32)
  # Windows needs only Boost's headers.
  find_package(Boost 1.81 CONFIG REQUIRED)
  add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOGDI NOMINMAX=1)
  add_compile_options(-Wa,-mbig-obj)
else()
  find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS filesystem)
endif()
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
if(CUDAP_LIBGIT2)
  add_library(libgit2 STATIC IMPORTED)
  set_target_properties(libgit2 PROPERTIES IMPORTED_LOCATION "${CUDAP_LIBGIT2}/lib/libgit2.a"
    INTERFACE_INCLUDE_DIRECTORIES "${CUDAP_LIBGIT2}/include" INTERFACE_LINK_LIBRARIES "ZLIB::ZLIB;Threads::Threads"
    INTERFACE_LINK_OPTIONS LINKER:--gc-sections)
else()
  pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2>=1.5)
  add_library(libgit2 ALIAS PkgConfig::libgit2)
endif()
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
if(libssh2_VERSION VERSION_LESS 1.11)
  message(NOTICE "With libssh2 ${libssh2_VERSION}, RSA keys will not work. docs/getting-started.md says how to get 1.11.")
endif()

include(GNUInstallDirs)
include(cmake/Libraries.cmake)
include(cmake/Agent.cmake)

set(fmt fmt::fmt)
if(WIN32)
  set(fmt fmt::fmt-header-only)
  add_link_options(-static)
  find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
  link_libraries(ws2_32 mswsock)
  target_link_libraries(libgit2 INTERFACE "${PCRE2_LIBRARY}" secur32 ws2_32)
elseif(CUDAP_PORTABLE)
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

cudap_library(host_system transport/local/system PUBLIC ${fmt})
cudap_library(server_support server/support PUBLIC host_system Boost::headers Threads::Threads nlohmann_json::nlohmann_json)
cudap_library(mi mi PRIVATE server_support)
cudap_library(dap dap PUBLIC server_support)
cudap_library(transport transport
  EXCEPT transport/local/system
  PUBLIC server_support
  PRIVATE OpenSSL::Crypto PkgConfig::libssh2)
# Its macro for Boost.Process must come before any include.
set_source_files_properties(transport/local/posix/child.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The replacement for libssh2_session_callback_set is not in 1.10.
target_compile_definitions(transport PRIVATE LIBSSH2_DISABLE_DEPRECATION)
if(WIN32)
  # Windows' code starts its processes without Boost.Process.
elseif(CUDAP_PORTABLE)
  # conda-forge has no static Boost.Filesystem. Boost 1.84 can do without it; 1.81 cannot.
  target_compile_definitions(transport PRIVATE BOOST_PROCESS_USE_STD_FS)
  # Linux has had it since 3.12, but the headers of glibc 2.17 do not.
  target_compile_definitions(transport PRIVATE TCP_NOTSENT_LOWAT=25)
else()
  target_link_libraries(transport PRIVATE Boost::filesystem)
endif()
if(NOT WIN32 AND Boost_VERSION VERSION_GREATER_EQUAL 1.86)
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
cudap_library(board server/board PUBLIC config transport agent_protocol elf_files PRIVATE libgit2)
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

file(GLOB subcommands CONFIGURE_DEPENDS server/cli/*.cpp)
list(FILTER subcommands EXCLUDE REGEX "/reference_main[.]cpp$")
add_executable(cudap ${subcommands})
cudap_include_folder(cudap server/cli PRIVATE)
target_link_libraries(cudap PRIVATE handlers tools CLI11::CLI11)
target_compile_definitions(cudap PRIVATE CUDAP_VERSION="${PROJECT_VERSION}")
if(WIN32)
  enable_language(RC)
  target_sources(cudap PRIVATE packaging/windows/cudap.rc)
endif()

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
