# Sets `commit` to that of the checkout, and configures again when it moves.
set(commit unknown)
find_package(Git QUIET)
if(Git_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
  execute_process(COMMAND ${GIT_EXECUTABLE} rev-parse --absolute-git-dir --short=10 HEAD
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE answer ERROR_QUIET)
  if(answer MATCHES "^([^\n]+)\n([0-9a-f]+)\n")
    set(commit ${CMAKE_MATCH_2})
    file(GLOB moves ${CMAKE_MATCH_1}/logs/HEAD)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${moves})
  endif()
endif()
