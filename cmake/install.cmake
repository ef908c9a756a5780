# The program, the libraries with their headers and CMake package, and the manual.
include(CMakePackageConfigHelpers)

install(TARGETS carom)
set_target_properties(carom PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(CAROM_WITH_MPI)
  install(TARGETS carom_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/carom)
  set_target_properties(carom_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/carom)
set_target_properties(carom_kernel PROPERTIES EXPORT_NAME kernel)
set_target_properties(carom_models PROPERTIES EXPORT_NAME models)
set_target_properties(carom_experiments PROPERTIES EXPORT_NAME carom)
install(TARGETS carom_kernel carom_models carom_experiments EXPORT carom-targets
  INCLUDES DESTINATION ${headers})
install(DIRECTORY kernel models experiments DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp
  PATTERN cli EXCLUDE PATTERN library EXCLUDE PATTERN scripts EXCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/carom)
install(EXPORT carom-targets NAMESPACE carom:: DESTINATION ${package})
write_basic_package_version_file(carom-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/carom-config.cmake cmake/plain_libraries.cmake
  ${PROJECT_BINARY_DIR}/carom-config-version.cmake DESTINATION ${package})

set(shells experiments/cli/shells)
install(FILES ${shells}/bash RENAME carom DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${shells}/fish RENAME carom.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# zsh looks in site-functions under /usr/local, and Debian's in vendor-completions under /usr.
foreach(folder site-functions vendor-completions)
  install(FILES ${shells}/zsh RENAME _carom DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()

# The program has its own copies of the models and the scripts. These are for people to start from.
install(DIRECTORY models/library/ DESTINATION ${CMAKE_INSTALL_DATADIR}/carom/models)
install(DIRECTORY experiments/scripts DESTINATION ${CMAKE_INSTALL_DATADIR}/carom)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)
