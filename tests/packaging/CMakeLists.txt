# Each script installs carom in one way, outside the checkout, and runs C12 from there.
function(carom_packaging_test script name)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh)
  set_tests_properties(${name} PROPERTIES LABELS slow RESOURCE_LOCK build-folder ENVIRONMENT
    "SOURCE=${PROJECT_SOURCE_DIR};BUILD=${PROJECT_BINARY_DIR};PYTHON=${Python_EXECUTABLE}")
endfunction()

carom_packaging_test(subproject "another project builds carom as a part of itself")
if(CAROM_PYTHON)
  carom_packaging_test(install "an installed carom runs C12")
  carom_packaging_test(deb "the Debian package runs C12")
  carom_packaging_test(pip "pip installs from a git URL and from a wheel")
endif()
