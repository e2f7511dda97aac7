# Builds for Windows with the mingw-w64 and the libraries that `./dev package windows` installs.
get_filename_component(tools "${CMAKE_CURRENT_LIST_DIR}/../../.tools" ABSOLUTE)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER "${tools}/mingw/bin/x86_64-w64-mingw32-g++")
set(CMAKE_RC_COMPILER "${tools}/mingw/bin/x86_64-w64-mingw32-windres")

# The Linux packages' environment has the libraries that are only headers, which fit any system.
set(libraries "${tools}/windows-libraries/Library")
set(CMAKE_PREFIX_PATH "${libraries};${tools}/portable")
set(ENV{PKG_CONFIG_LIBDIR} "${libraries}/lib/pkgconfig")
set(CUDAP_LIBGIT2 "${tools}/libgit2-windows" CACHE PATH "")
set(CUDAP_PORTABLE ON CACHE BOOL "")
