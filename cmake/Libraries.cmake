# A folder's headers are reached through an include folder of its own, which holds only a link to it.
function(cudap_include_folder target folder scope)
  set(root "${PROJECT_BINARY_DIR}/include/${target}")
  get_filename_component(parent "${root}/${folder}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${folder}" SYMBOLIC)
  target_include_directories(${target} ${scope} "${root}")
endfunction()

# Each library has such an include folder, so an include of a library that is not linked does not compile.
# EXCEPT names a folder inside it that is a library of its own.
function(cudap_library name folder)
  cmake_parse_arguments(LIBRARY "" "" "EXCEPT;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  # transport/local has the same parts twice, for POSIX and for Windows.
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/local/(system/posix[.]cpp|posix/[^/]*)$")
  else()
    list(FILTER sources EXCLUDE REGEX "/local/(system/windows[.]cpp|windows/[^/]*)$")
  endif()
  foreach(inner IN LISTS LIBRARY_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${inner}/[^/]*$")
  endforeach()
  add_library(${name} STATIC ${sources})
  cudap_include_folder(${name} ${folder} PUBLIC)
  target_link_libraries(${name} PUBLIC ${LIBRARY_PUBLIC} PRIVATE ${LIBRARY_PRIVATE})
endfunction()

# Makes each script, or other text for the board, a string constant in "scripts/NAME.hpp", so that cudap is one file.
function(cudap_embed_scripts target)
  set(folder "${PROJECT_BINARY_DIR}/embedded")
  foreach(script IN LISTS ARGN)
    get_filename_component(name "${script}" NAME_WE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
    file(READ "${script}" text)
    if(script MATCHES "[.]sh$")
      # Comments would only clutter the board's process list.
      string(REGEX REPLACE "(^|\n) *#[^\n]*" "" text "${text}")
    endif()
    file(CONFIGURE OUTPUT "${folder}/scripts/${name}.hpp" @ONLY CONTENT
      "#pragma once\nnamespace cudap::scripts {\ninline constexpr const char* @name@ = R\"sh(@text@)sh\";\n}\n")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
