function(carom_python_test name marker)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -m ${marker}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ${ARGN} ENVIRONMENT_MODIFICATION
    "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:${PROJECT_BINARY_DIR}")
endfunction()

carom_python_test("the Python package" "not slow" COST 100)
carom_python_test("completion in zsh and fish" slow LABELS slow)
