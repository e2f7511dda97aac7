# Enough that the benchmarks' client is not what they measure.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")

find_package(doctest CONFIG REQUIRED)
find_path(VALIJSON_INCLUDE_DIR valijson/validator.hpp REQUIRED)

add_subdirectory(programs)
if(EXISTS "${CUDAP_TOOLS}/cuda/bin/nvcc")
  add_subdirectory(gpu)
endif()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(support STATIC ${sources})
target_include_directories(support PUBLIC .)
target_include_directories(support SYSTEM PRIVATE "${VALIJSON_INCLUDE_DIR}")
target_link_libraries(support PUBLIC dap fmt::fmt Threads::Threads PRIVATE crypt)
target_compile_definitions(support PUBLIC
  CUDAP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  CUDAP_BUILD_DIR="${PROJECT_BINARY_DIR}"
  CUDAP_TOOLS_DIR="${CUDAP_TOOLS}"
  CUDAP_COMPILER="${CMAKE_CXX_COMPILER}")

add_executable(cudap-demo demo/main.cpp)
target_link_libraries(cudap-demo PRIVATE support)
add_dependencies(cudap-demo cudap examples)
add_test(NAME "the demo runs" COMMAND cudap-demo)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(cudap-bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(cudap-bench PRIVATE support)
add_dependencies(cudap-bench cudap examples)
if(TARGET simulated_live)
  add_dependencies(cudap-bench simulated_live)
endif()

add_subdirectory(editors)

add_library(fixture STATIC main.cpp e2e/fixture.cpp e2e/live.cpp)
target_link_libraries(fixture PUBLIC support doctest::doctest)
target_compile_definitions(fixture PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Failures then name their files from the project's root.
target_compile_options(fixture PUBLIC "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The end-to-end tests start cudap as a process. Each of their folders is compiled as one unit.
file(GLOB sources CONFIGURE_DEPENDS e2e/*.cpp e2e/*/*.cpp)
list(FILTER sources EXCLUDE REGEX "/e2e/(fixture|live)[.]cpp$")
add_library(e2e OBJECT ${sources})
target_link_libraries(e2e PUBLIC fixture PRIVATE transport agent_protocol)
set_target_properties(e2e PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME topic)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${topic}")
endforeach()

# These call cudap's libraries in their own process.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp integration/*.cpp fuzz/targets/*.cpp)
add_executable(cudap-tests ${sources})
target_link_libraries(cudap-tests PRIVATE e2e mi board debugger tools)
set_target_properties(cudap-tests PROPERTIES UNITY_BUILD_BATCH_SIZE 18)
add_dependencies(cudap-tests cudap examples programs)
include("${doctest_DIR}/doctest.cmake")
doctest_discover_tests(cudap-tests ADD_LABELS 0 PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)

add_subdirectory(faults)
add_subdirectory(libraries)
add_subdirectory(recipes)
add_subdirectory(windows)

# The sanitizers are there to check cudap. In the code that only drives it, they would only cost time.
foreach(target support fixture e2e cudap-faults cudap-demo cudap-with-board cudap-windows-tests)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
endforeach()

set(select_tests "${CMAKE_CURRENT_SOURCE_DIR}/select_tests.py")
set(programs "${CMAKE_CURRENT_BINARY_DIR}/cudap-tests,${CMAKE_CURRENT_BINARY_DIR}/faults/cudap-faults")
file(GLOB lists CONFIGURE_DEPENDS *_tests.txt platforms/*_tests.txt)
add_test(NAME "each line of the lists of tests matches a test"
  COMMAND sh -c [["$@" >/dev/null]] sh "${select_tests}" "${programs}" ${lists})

# ctest reads this script in faults/, by when it knows the tests of both programs.
file(CONFIGURE OUTPUT label_long_tests.cmake @ONLY CONTENT [[
execute_process(COMMAND "@select_tests@" "@programs@" "@CMAKE_CURRENT_SOURCE_DIR@/long_tests.txt"
  OUTPUT_VARIABLE names ERROR_QUIET)
string(REPLACE "\n" ";" names "${names}")
set_tests_properties(${names} PROPERTIES LABELS long)
]])
set_property(DIRECTORY faults APPEND PROPERTY
  TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/label_long_tests.cmake")
