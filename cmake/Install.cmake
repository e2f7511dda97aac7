install(TARGETS cudap)
if(NOT CUDAP_PORTABLE AND NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  install(CODE "
    set(program [[$<TARGET_FILE:cudap>]])
    set(tools [[${PROJECT_SOURCE_DIR}/.tools]])
    include([[${PROJECT_SOURCE_DIR}/cmake/InstallLibraries.cmake]])")
endif()

configure_file(packaging/cudap.1 cudap.1 @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cudap.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES README.md LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# Both editors look in these folders under /usr and /usr/local by themselves.
install(DIRECTORY editors/neovim/ DESTINATION "${CMAKE_INSTALL_DATADIR}/nvim/site/pack/cudap/start/cudap")
install(DIRECTORY editors/emacs/ DESTINATION "${CMAKE_INSTALL_DATADIR}/emacs/site-lisp"
  FILES_MATCHING PATTERN "*.el")
