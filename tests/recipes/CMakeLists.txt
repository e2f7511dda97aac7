# These need large packages, so only `./dev test recipes` builds and runs them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cudap-recipes EXCLUDE_FROM_ALL ${sources})
target_link_libraries(cudap-recipes PRIVATE fixture)
target_compile_options(cudap-recipes PRIVATE -fno-sanitize=all)
add_dependencies(cudap-recipes cudap examples)
