# One libFuzzer program for each room that reads bytes from outside.
foreach(name Mi Dap Config)
  string(TOLOWER ${name} room)
  add_executable(fuzz-${room} entry.cpp targets/${room}.cpp)
  target_include_directories(fuzz-${room} PRIVATE ..)
  target_compile_definitions(fuzz-${room} PRIVATE CUDAP_FUZZ_TARGET=check${name})
  target_link_libraries(fuzz-${room} PRIVATE ${room} nlohmann_json::nlohmann_json)
  target_link_options(fuzz-${room} PRIVATE -fsanitize=fuzzer)
endforeach()
