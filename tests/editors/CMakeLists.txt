add_executable(cudap-with-board with_board.cpp)
target_link_libraries(cudap-with-board PRIVATE support)
add_dependencies(cudap-with-board examples)

# These need the packages in dist/, so only `./dev test editors` runs them.
function(editor_test name)
  add_test(NAME "${name}" COMMAND ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties("${name}" PROPERTIES LABELS editors SKIP_RETURN_CODE 77
    TIMEOUT 900 ENVIRONMENT "CUDAP=$<TARGET_FILE:cudap>")
endfunction()

set(code npm --prefix vscode-extension run --silent e2e --)
set(neovim "${CUDAP_TOOLS}/editors/bin/nvim" --clean --headless -l tests/editors/neovim.lua)
set(emacs emacs --batch -l tests/editors/emacs.el)
set(dape "${CUDAP_TOOLS}/emacs-30/bin/emacs" -Q --batch -L "${CUDAP_TOOLS}/dape/lisp" -l tests/editors/emacs-dape.el)
set(by_password cudap-with-board --password --unknown-host --)

editor_test("VS Code with a key" cudap-with-board -- ${code} key)
editor_test("VS Code's terminal and process picker" cudap-with-board -- ${code} features)
editor_test("VS Code's GPU views and doctor" cudap-with-board --gpu -- ${code} gpu)
editor_test("VS Code with a password" ${by_password} ${code} password)
editor_test("Neovim with a locked key" cudap-with-board --passphrase --gpu -- ${neovim})
editor_test("Neovim with a password" ${by_password} ${neovim})
editor_test("Emacs with a locked key" cudap-with-board --passphrase --gpu -- ${emacs})
editor_test("Emacs with a password" ${by_password} ${emacs})
editor_test("Emacs with dape" cudap-with-board --passphrase --gpu -- ${dape})
# They all compile their driver into one folder.
set_tests_properties("VS Code with a key" "VS Code's terminal and process picker"
  "VS Code's GPU views and doctor" "VS Code with a password" PROPERTIES RESOURCE_LOCK code)

foreach(kind tar deb)
  editor_test("the ${kind} package runs the demo"
    "${PROJECT_SOURCE_DIR}/tests/packages.sh" $<TARGET_FILE:cudap-demo> ${kind})
endforeach()
