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
# 12.1 crashes on a newer cubin.
gpu_dump(fault-12.1 cuda-12.1)

add_custom_command(OUTPUT saxpy host.core DEPENDS saxpy.cu VERBATIM
  COMMAND "${CUDAP_TOOLS}/cuda/bin/nvcc" ${flags} -cudart shared -Xlinker "-rpath,${CUDAP_TOOLS}/cuda/lib" -o saxpy
  # One thread at a time, or on a busy machine the first could exit before the second has started.
  COMMAND gdb -nx -batch-silent -ex "break 37" -ex run -ex "set scheduler-locking on" -ex "thread 2"
    -ex "break sched_yield" -ex continue -ex finish -ex "thread 1" -ex "gcore host.core" saxpy)

set_directory_properties(PROPERTIES COMPILE_OPTIONS "-g;-O0;-Wall;-Wextra" LINK_OPTIONS "")
add_executable(buffers EXCLUDE_FROM_ALL buffers.cpp)
set_target_properties(buffers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ../programs)

add_custom_target(gpu_example DEPENDS fault.core)
add_custom_target(gpu_dumps DEPENDS trap.core fault-12.1.core host.core buffers)
add_dependencies(examples gpu_example)
add_dependencies(programs gpu_dumps)
