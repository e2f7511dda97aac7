# The programs that get debugged. They take none of cudap's own flags.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-g;-O0;-Wall;-Wextra" LINK_OPTIONS "")
set(CMAKE_CXX_FLAGS_RELEASE "")
set(examples "${PROJECT_SOURCE_DIR}/docs/examples")

include(common.cmake)
add_library(pam_code MODULE EXCLUDE_FROM_ALL pam_code.cpp)
add_executable(saxpy_host "${examples}/saxpy_host.cpp")
add_custom_command(OUTPUT libhung_mount.so DEPENDS hung_mount.c VERBATIM
  COMMAND gcc -shared -fPIC -Wall -Wextra "${here}/hung_mount.c" -o libhung_mount.so -ldl)
add_custom_target(hung_mount DEPENDS libhung_mount.so)
add_dependencies(programs pam_code hung_mount)
add_custom_target(examples DEPENDS saxpy_host children)

find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
add_executable(images EXCLUDE_FROM_ALL images.cpp)
target_include_directories(images SYSTEM PRIVATE "${OPENCV_INCLUDE_DIR}")
target_link_libraries(images PRIVATE "${OPENCV_CORE}")
# cuda-gdb 11 reads no later format.
target_compile_options(images PRIVATE -gdwarf-4)
add_dependencies(programs images)

# usage: variant(TARGET PROGRAM OPTION...), for a target that has the program's sources
function(variant target program)
  get_target_property(sources ${program} SOURCES)
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${target} SYSTEM PRIVATE "${EIGEN_INCLUDE_DIR}")
  target_compile_options(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE ${ARGN})
  add_dependencies(programs ${target})
endfunction()

foreach(name crashes_optimised crashes_sanitized callbacks_optimised callbacks_many callbacks_host)
  add_executable(${name} EXCLUDE_FROM_ALL)
endforeach()
variant(crashes_optimised crashes -O2)
variant(crashes_sanitized crashes -fsanitize=address)
variant(callbacks_optimised callbacks -O2)
variant(callbacks_many callbacks -DMANY -gdwarf-4 -fno-pie -no-pie)
# Even `main` is in this library.
add_library(callbacks_library SHARED EXCLUDE_FROM_ALL)
variant(callbacks_library callbacks)
set_target_properties(callbacks_library PROPERTIES OUTPUT_NAME callbacks)
target_sources(callbacks_host PRIVATE plugin.cpp)
target_link_libraries(callbacks_host PRIVATE callbacks_library)
add_dependencies(programs callbacks_host)

# These programs have the defects that `cudap doctor` must report.
function(doctor_sample name)
  add_custom_command(OUTPUT ${name} DEPENDS idle.c kernel.cu plugin VERBATIM COMMAND ${ARGN} -o ${name})
  add_custom_target(doctor_sample_${name} DEPENDS ${name})
  add_dependencies(programs doctor_sample_${name})
endfunction()

doctor_sample(needy gcc -g "${here}/idle.c" -Wl,--no-as-needed -L. -lplugin "-Wl,-rpath,$ORIGIN/libs")
find_program(CROSS_GCC aarch64-linux-gnu-gcc)
if(CROSS_GCC)
  doctor_sample(for_aarch64 "${CROSS_GCC}" -g "${here}/idle.c")
  # The same linker writes 32-bit ARM files, though only from plain bytes.
  doctor_sample(for_armhf aarch64-linux-gnu-ld -m armelf_linux_eabi -e 0 -b binary "${here}/idle.c")
endif()

if(NOT EXISTS "${CUDAP_TOOLS}/cuda/bin/nvcc")
  return()
endif()

# gdb loses a step only where libc has longjmp probes, as JetPack's era of glibc does and Debian 12's
# does not. So these run on glibc 2.28.
set(sysroot "${CUDAP_TOOLS}/cuda/x86_64-conda-linux-gnu/sysroot")
set(cudart "${CUDAP_TOOLS}/cuda/targets/x86_64-linux/lib")
set(old_gcc gcc "--sysroot=${sysroot}" "-B${sysroot}/usr/lib64" "-L${sysroot}/usr/lib64" "-L${sysroot}/lib64")
set(old_runtime "-Wl,--dynamic-linker=${sysroot}/lib64/ld-linux-x86-64.so.2"
  "-Wl,--disable-new-dtags,-rpath,${sysroot}/lib64:${cudart}" -ldl -lpthread -lrt)

# So do the programs for the simulated GPU.
set(old_gcc "${old_gcc}" PARENT_SCOPE)
set(old_runtime "${old_runtime}" PARENT_SCOPE)

function(cuda_program name source)
  add_custom_command(OUTPUT ${name} DEPENDS ${source} libcuda.so.1 VERBATIM
    COMMAND "${CUDAP_TOOLS}/cuda/bin/nvcc" -g -G -arch=sm_87
      -Xcompiler -fno-threadsafe-statics,-fno-exceptions -c ${source} -o ${name}.o
    COMMAND ${old_gcc} ${name}.o -o ${name} "-L${cudart}" -lcudart ${old_runtime})
endfunction()

opaque_parts()
add_custom_command(OUTPUT library_maze DEPENDS library_maze.cpp libopaque.so VERBATIM
  COMMAND g++ -g -Wall -Wextra -Werror "${here}/library_maze.cpp" -o library_maze -L. -lopaque)
cuda_program(stray "${here}/stray.cu")
cuda_program(saxpy "${examples}/saxpy.cu")

set(nvcc "${CUDAP_TOOLS}/cuda/bin/nvcc" -Wno-deprecated-gpu-targets)
doctor_sample(no_kernel ${nvcc} -g "${here}/idle.c")
doctor_sample(for_xavier ${nvcc} -gencode arch=compute_72,code=sm_72 "${here}/kernel.cu" "${here}/idle.c")
doctor_sample(separable ${nvcc} -g -G -rdc=true -arch=sm_87 "${here}/kernel.cu" "${here}/idle.c")
doctor_sample(for_many ${nvcc} -g -G --compress-mode=size -gencode arch=compute_80,code=sm_80
  -gencode arch=compute_90a,code=compute_90a -gencode arch=compute_100f,code=compute_100f
  "${here}/kernel.cu" "${here}/idle.c")

add_custom_target(cuda_examples DEPENDS saxpy libopaque.so)
add_custom_target(cuda_programs DEPENDS stray stray_calls maze library_maze optimised)
add_dependencies(examples cuda_examples)
add_dependencies(cuda_programs cuda_examples)
add_dependencies(programs cuda_programs)
