# These need Wine and the package for Windows, so only `./dev test windows` builds and runs them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cudap-windows-tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(cudap-windows-tests PRIVATE fixture)
add_dependencies(cudap-windows-tests examples programs)
if(TARGET simulated_gpu)
  add_dependencies(cudap-windows-tests simulated_gpu)
endif()
