find_package(Catch2 CONFIG REQUIRED)

add_executable(carom_tests
  experiments/animation.cpp
  experiments/chunks.cpp
  experiments/command_line.cpp
  experiments/manual.cpp
  experiments/resume.cpp
  experiments/scripts.cpp
  experiments/studies.cpp
  generated/closed_forms.cpp
  generated/formula.cpp
  generated/invariants.cpp
  generated/oracle.cpp
  generated/random_formulas.cpp
  generated/surfaces.cpp
  generated/survey.cpp
  generated/systems.cpp
  generated/trial.cpp
  kernel/formulas.cpp
  kernel/numbers.cpp
  kernel/roots.cpp
  kernel/schedule.cpp
  kernel/spheres.cpp
  models/chain_answers.cpp
  models/chain_counts.cpp
  models/chain_ends.cpp
  models/chain_properties.cpp
  models/hybrid_answers.cpp
  models/hybrid_files.cpp
  models/hybrid_groups.cpp
  models/hybrid_hazards.cpp
  models/hybrid_lanes.cpp
  models/hybrid_pile_ups.cpp
  models/hybrid_structure.cpp
  models/input.cpp
  models/mechanism_answers.cpp
  models/mechanism_hazards.cpp
  models/spheres_answers.cpp
  models/spheres_files.cpp
  models/spheres_hazards.cpp
  models/spheres_properties.cpp
  support/shell.cpp
  support/studies.cpp
)
target_compile_definitions(carom_tests PRIVATE
  CAROM_SOURCE="${PROJECT_SOURCE_DIR}" CAROM_BUILD="${PROJECT_BINARY_DIR}")
target_compile_options(carom_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(carom_tests PRIVATE carom::carom)
add_dependencies(carom_tests carom)
if(CAROM_MPIEXEC)
  target_sources(carom_tests PRIVATE experiments/ranks.cpp)
  set_property(SOURCE experiments/ranks.cpp PROPERTY COMPILE_DEFINITIONS CAROM_MPIEXEC="${CAROM_MPIEXEC}")
endif()
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(carom_tests PRIVATE support/main.cpp)
  target_link_libraries(carom_tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(carom_tests PRIVATE Catch2::Catch2WithMain)
endif()

include(${Catch2_DIR}/Catch.cmake)
catch_discover_tests(carom_tests)
catch_discover_tests(carom_tests TEST_SPEC "[slow]" PROPERTIES LABELS slow)
