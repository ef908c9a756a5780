add_executable(bench_in_memory EXCLUDE_FROM_ALL in_memory.cpp)
target_link_libraries(bench_in_memory PRIVATE carom::carom)

# With the threshold fixed, each sweep gets fresh pages. Otherwise it is luck whether malloc has kept
# those of the last one, which halves the time.
add_custom_target(bench_python USES_TERMINAL DEPENDS carom_python
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python MALLOC_MMAP_THRESHOLD_=1048576
    ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/overhead.py $<TARGET_FILE:bench_in_memory>)
