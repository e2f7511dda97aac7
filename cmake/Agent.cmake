# Builds cudap-agent for each CPU that this machine has a compiler and a static zstd for. It is linked
# statically, so that it runs on any Linux and in any container, whatever cudap itself is built with.
set(CUDAP_AGENTS "" CACHE PATH "A folder with the agents of this commit, for a machine that cannot link them")
set(agent_folder "${PROJECT_BINARY_DIR}/agent")
file(GLOB_RECURSE agent_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/server/agent/*.cpp")
file(GLOB_RECURSE agent_headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/server/agent/*.hpp")
# This is a library that gdb preloads, and that the agent carries.
set(fork_hook_source "${PROJECT_SOURCE_DIR}/server/agent/children/fork_hook.cpp")
list(REMOVE_ITEM agent_sources "${fork_hook_source}")

# Sets `missing` to what this machine lacks, if anything.
function(cudap_find_agent_tools cpu)
  set(names ${cpu}-linux-gnu-g++)
  set(folders "${CUDAP_TOOLS}/zstd-${cpu}" /usr/lib/${cpu}-linux-gnu)
  if(cpu STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    list(APPEND names g++)
    list(APPEND folders /usr/lib64 /usr/lib)
  endif()
  find_program(CUDAP_AGENT_COMPILER_${cpu} NAMES ${names})
  find_file(CUDAP_AGENT_ZSTD_${cpu} libzstd.a PATHS ${folders} NO_DEFAULT_PATH)
  set(missing "" PARENT_SCOPE)
  if(NOT CUDAP_AGENT_COMPILER_${cpu})
    set(missing "${cpu}-linux-gnu-g++" PARENT_SCOPE)
  elseif(NOT CUDAP_AGENT_ZSTD_${cpu})
    set(missing "libzstd.a for that CPU" PARENT_SCOPE)
  endif()
endfunction()

# Makes `source` of `target` hold the builds.
function(cudap_embed_agents target source)
  list(TRANSFORM agent_sources REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  file(CONFIGURE OUTPUT "${agent_folder}/unity.cpp" @ONLY CONTENT "@text@")
  # A cross compiler must see these headers, and no others of this machine's.
  file(GLOB headers "${zstd_INCLUDEDIR}/zstd*.h" "${XXHASH_INCLUDE_DIR}/xxhash.h")
  file(COPY ${headers} DESTINATION "${agent_folder}/include")

  foreach(cpu x86_64 aarch64)
    set(agent "${agent_folder}/cudap-agent-${cpu}")
    list(APPEND agents "${agent}")
    if(CUDAP_AGENTS)
      set(given "${CUDAP_AGENTS}/cudap-agent-${cpu}")
      add_custom_command(OUTPUT "${agent}" DEPENDS "${given}" VERBATIM
        COMMAND "${CMAKE_COMMAND}" -E copy "${given}" "${agent}")
      continue()
    endif()
    cudap_find_agent_tools(${cpu})
    if(NOT missing)
      set(hook "${agent_folder}/fork-hook-${cpu}.so")
      add_custom_command(OUTPUT "${agent}" BYPRODUCTS "${hook}" VERBATIM
        DEPENDS ${agent_sources} ${agent_headers} "${fork_hook_source}"
        COMMAND "${CUDAP_AGENT_COMPILER_${cpu}}" -std=c++20 -O2 -Wall -Wextra -shared -fPIC -s -nostdlib
          -fno-exceptions -fno-stack-protector -fvisibility=hidden "-I${PROJECT_SOURCE_DIR}"
          "${fork_hook_source}" -o "${hook}"
        COMMAND "${CUDAP_AGENT_COMPILER_${cpu}}" -std=c++20 -O2 -Wall -Wextra -static -s -pthread
          -ffunction-sections -fdata-sections -Wl,--gc-sections "-I${PROJECT_SOURCE_DIR}"
          "-DCUDAP_FORK_HOOK=\"${hook}\""
          -isystem "${agent_folder}/include" "${agent_folder}/unity.cpp"
          "${CUDAP_AGENT_ZSTD_${cpu}}" -o "${agent}")
      continue()
    endif()
    set(level NOTICE)
    if(CUDAP_PORTABLE)
      set(level FATAL_ERROR)
    endif()
    message(${level} "This cudap cannot serve ${cpu} boards, since this machine has no ${missing}. "
      "`./dev build` installs that.")
    add_custom_command(OUTPUT "${agent}" VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E rm -f "${agent}" COMMAND "${CMAKE_COMMAND}" -E touch "${agent}")
  endforeach()
  set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    OBJECT_DEPENDS "${agents}" COMPILE_DEFINITIONS "CUDAP_AGENT_FOLDER=\"${agent_folder}\"")

  # Only the linter and editors use this target, for its compile commands.
  add_library(agent OBJECT EXCLUDE_FROM_ALL ${agent_sources} "${fork_hook_source}")
  set_source_files_properties("${fork_hook_source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(agent PRIVATE CUDAP_FORK_HOOK="/dev/null")
  target_include_directories(agent PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(agent SYSTEM PRIVATE "${agent_folder}/include")
endfunction()
