# The package is put together in python/ of the build folder, for PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/carom)
Python_add_library(carom_python MODULE WITH_SOABI core/module.cpp core/study.cpp)
target_link_libraries(carom_python PRIVATE carom::carom pybind11::headers)
target_link_options(carom_python PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
set_target_properties(carom_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH_USE_LINK_PATH ON)

file(GLOB sources CONFIGURE_DEPENDS carom/*.py carom/*.pyi carom/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

set(CAROM_PYTHON_FOLDER lib/python3/dist-packages CACHE STRING "Where in the prefix the package goes")
if(CAROM_INSTALL OR SKBUILD)
  install(TARGETS carom_python DESTINATION ${CAROM_PYTHON_FOLDER}/carom)
  install(FILES ${sources} DESTINATION ${CAROM_PYTHON_FOLDER}/carom)
endif()
