# The programs that tests/platforms also builds, for arm64 and for old debuggers.
set(here "${CMAKE_CURRENT_LIST_DIR}")

add_custom_target(programs)
foreach(name values talk robot plugin_host signals rich crowd forks survey lifetimes counter calls standard shapes
    crashes workers children logged)
  add_executable(${name} EXCLUDE_FROM_ALL "${here}/${name}.cpp")
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} rt)
  add_dependencies(programs ${name})
endforeach()

# Each platform needs these headers alone, so this machine's serve them all.
find_path(EIGEN_INCLUDE_DIR Eigen/Core PATHS /usr/include/eigen3 NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_executable(matrices EXCLUDE_FROM_ALL "${here}/matrices.cpp")
target_include_directories(matrices SYSTEM PRIVATE "${EIGEN_INCLUDE_DIR}")
add_dependencies(programs matrices)

add_executable(callbacks EXCLUDE_FROM_ALL "${here}/callbacks.cpp" "${here}/distant_callbacks.cpp")
set_target_properties(callbacks PROPERTIES UNITY_BUILD OFF)
target_include_directories(callbacks SYSTEM PRIVATE "${EIGEN_INCLUDE_DIR}")
target_link_libraries(callbacks PRIVATE Threads::Threads)
add_dependencies(programs callbacks)
# Only the debugger looks at most of their variables.
foreach(name standard shapes matrices logged)
  target_compile_options(${name} PRIVATE -Wno-unused)
endforeach()

foreach(name plugin drowsy)
  add_library(${name} MODULE EXCLUDE_FROM_ALL "${here}/${name}.cpp")
  add_dependencies(programs ${name})
endforeach()

# These compile with `old_gcc` and link with `old_runtime`, for a glibc in which gdb loses steps.
function(opaque_library name source)
  add_custom_command(OUTPUT ${name} DEPENDS ${source} "${here}/blind.h" VERBATIM
    COMMAND ${old_gcc} -O2 -s -shared -fPIC -fomit-frame-pointer -fno-asynchronous-unwind-tables
      -fno-unwind-tables ${source} -o ${name} -ldl -lpthread)
endfunction()

function(opaque_program name optimisation)
  add_custom_command(OUTPUT ${name} DEPENDS "${here}/${name}.c" libopaque.so VERBATIM
    COMMAND ${old_gcc} -g ${optimisation} -Wall -Wextra -Werror "${here}/${name}.c" -o ${name} -L. -lopaque ${old_runtime})
endfunction()

function(opaque_parts)
  opaque_library(libcuda.so.1 "${here}/driver.c")
  opaque_library(libopaque.so "${here}/opaque.c")
  opaque_program(stray_calls -O0)
  opaque_program(maze -O0)
  opaque_program(optimised -O2)
endfunction()
