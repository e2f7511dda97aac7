install(TARGETS cudap)

configure_file(packaging/cudap.1 cudap.1 @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cudap.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES README.md LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# Both editors look in these folders under /usr and /usr/local by themselves.
install(DIRECTORY editors/neovim/ DESTINATION "${CMAKE_INSTALL_DATADIR}/nvim/site/pack/cudap/start/cudap")
install(FILES editors/emacs/dap-cudap.el DESTINATION "${CMAKE_INSTALL_DATADIR}/emacs/site-lisp")
