# Synthetic GPU dumps of saxpy.cu, and a real host core to go with them.
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(flags -G -g -arch=sm_87 "${here}/saxpy.cu")

function(gpu_dump name toolkit)
  add_custom_command(OUTPUT ${name}.core DEPENDS saxpy.cu make_dump.py VERBATIM
    COMMAND "${CUDAP_TOOLS}/${toolkit}/bin/nvcc" -cubin ${flags} -o ${name}.cubin
    COMMAND python3 "${here}/make_dump.py" ${name}.cubin "${here}/saxpy.cu" ${name}.core ${ARGN})
endfunction()

gpu_dump(fault cuda)
gpu_dump(trap cuda --no-fault)

add_custom_command(OUTPUT saxpy host.core DEPENDS saxpy.cu VERBATIM
  COMMAND "${CUDAP_TOOLS}/cuda/bin/nvcc" ${flags} -cudart shared -Xlinker "-rpath,${CUDAP_TOOLS}/cuda/lib" -o saxpy
  # gdb runs one thread at a time, or on a busy machine the first could exit before the second starts.
  COMMAND gdb -nx -batch-silent -ex "break 37" -ex run -ex "set scheduler-locking on" -ex "thread 2"
    -ex "break sched_yield" -ex continue -ex finish -ex "thread 1" -ex "gcore host.core" saxpy)

# The simulated GPU. The folder driver/ is all that a board needs of it.
set(simulator "${here}/simulator")
set(python /usr/bin/python3)
set(nvdisasm "${CUDAP_TOOLS}/cuda/bin/nvdisasm")
set(loader "${PROJECT_SOURCE_DIR}/tests/programs/driver.c")
set(c_flags -std=gnu11 -O1 -fPIC -Wall -Wextra -Werror)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS simulator/*.py)
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/driver")

# Only the part that loses gdb's step has no unwind tables.
add_custom_command(OUTPUT driver/libcuda.so.1 VERBATIM
  DEPENDS simulator/driver.c simulator/driver.h "${loader}" ../programs/blind.h
  COMMAND ${old_gcc} -O2 -fPIC -fomit-frame-pointer -fno-asynchronous-unwind-tables
    -fno-unwind-tables -c "${loader}" -o loader.o
  COMMAND ${old_gcc} ${c_flags} -s -shared "-DPYTHON=\"${python}\"" "-DNVDISASM=\"${nvdisasm}\""
    "${simulator}/driver.c" loader.o -o driver/libcuda.so.1 -ldl -lpthread)
add_custom_command(OUTPUT driver/libcudart_static.a DEPENDS simulator/runtime.c simulator/driver.h VERBATIM
  COMMAND ${old_gcc} ${c_flags} -c "${simulator}/runtime.c" -o runtime.o
  COMMAND ar rcs driver/libcudart_static.a runtime.o)
# A board's copy has other time stamps, which its bytecode must survive.
add_custom_command(OUTPUT driver/simulator/__main__.py DEPENDS ${modules} VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E rm -rf driver/simulator
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${simulator}" driver/simulator
  COMMAND "${python}" -m compileall -qf --invalidation-mode checked-hash driver/simulator)
add_custom_target(simulated_gpu
  DEPENDS driver/libcuda.so.1 driver/libcudart_static.a driver/simulator/__main__.py)

# Builds SOURCE for the simulated GPU, as a part of the target PARENT. Tests find it with
# simulatedProgram(NAME). More arguments go to nvcc.
function(simulated_program parent name source)
  get_filename_component(source "${source}" ABSOLUTE)
  add_custom_command(OUTPUT ${name} DEPENDS "${source}" driver/libcudart_static.a DEPFILE ${name}.d VERBATIM
    COMMAND "${CUDAP_TOOLS}/cuda/bin/nvcc" -g -G -arch=sm_87 -Xfatbin -compress=false ${ARGN}
      -Xcompiler -gdwarf-4,-fno-threadsafe-statics,-fno-exceptions -c "${source}" -o ${name}.o
      -MMD -MT ${name} -MF ${name}.d
    COMMAND "${python}" -B driver/simulator/listing.py "${nvdisasm}" ${name}.o
    COMMAND ${old_gcc} ${name}.o driver/libcudart_static.a -o ${name} -lm ${old_runtime})
  add_custom_target(simulated_${name} DEPENDS ${name})
  add_dependencies(simulated_${name} simulated_gpu)
  add_dependencies(${parent} simulated_${name})
endfunction()

simulated_program(programs live live.cu)
simulated_program(programs wander wander.cu)
simulated_program(programs service service.cu)
simulated_program(programs functors functors.cu -w)
simulated_program(programs formats formats.cu -w --expt-relaxed-constexpr -isystem "${EIGEN_INCLUDE_DIR}")
simulated_program(examples saxpy_simulated "${PROJECT_SOURCE_DIR}/docs/examples/saxpy.cu")

# Thrust and OpenCV need exceptions and the C++ library, and so this machine's glibc.
add_custom_command(OUTPUT device_containers DEPENDS device_containers.cu driver/libcudart_static.a VERBATIM
  COMMAND "${CUDAP_TOOLS}/cuda/bin/nvcc" -g -G -w -arch=sm_87 -Xfatbin -compress=false -Xcompiler -gdwarf-4
    -isystem "${OPENCV_INCLUDE_DIR}" -c "${here}/device_containers.cu" -o device_containers.o
  COMMAND "${python}" -B driver/simulator/listing.py "${nvdisasm}" device_containers.o
  COMMAND g++ device_containers.o driver/libcudart_static.a "${OPENCV_CORE}" -o device_containers)
add_custom_target(simulated_device_containers DEPENDS device_containers)
add_dependencies(simulated_device_containers simulated_gpu)
add_dependencies(programs simulated_device_containers)

function(simulator_test name)
  add_test(NAME "${name}" COMMAND ${ARGN})
  set_tests_properties("${name}" PROPERTIES TIMEOUT 120
    ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/driver")
endfunction()

foreach(name matrix_product reduction blur softmax histogram arithmetic)
  simulated_program(programs ${name} kernels/${name}.cu)
  simulator_test("the simulated GPU agrees with the CPU - ${name}" ./${name})
endforeach()

simulated_program(programs unsupported kernels/unsupported.cu)
set(fails_with [[words=$("$@" 2>&1 >/dev/null) && exit 1 || echo "$words" | grep -F "$0"]])
simulator_test("the simulated GPU names an unknown instruction"
  sh -c "${fails_with}" "unknown instruction MATCH" ./unsupported)
simulator_test("the simulated GPU names an unknown modifier"
  sh -c "${fails_with}" "unknown modifier .EF of LDG" ./unsupported modifier)

set_directory_properties(PROPERTIES COMPILE_OPTIONS "-g;-O0;-Wall;-Wextra" LINK_OPTIONS "")
add_executable(buffers EXCLUDE_FROM_ALL buffers.cpp)
set_target_properties(buffers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ../programs)

add_custom_target(gpu_example DEPENDS fault.core)
add_custom_target(gpu_dumps DEPENDS trap.core host.core buffers)
# cuda-gdb 12.1 crashes on a newer cubin, so it gets its own dump. Only the long tests install it.
if(EXISTS "${CUDAP_TOOLS}/cuda-12.1/bin/nvcc")
  gpu_dump(fault-12.1 cuda-12.1)
  add_custom_target(gpu_dump_12.1 DEPENDS fault-12.1.core)
  add_dependencies(gpu_dumps gpu_dump_12.1)
endif()
add_dependencies(examples gpu_example)
add_dependencies(programs gpu_dumps)
