add_library(carom_kernel
  numeric/portable.cpp
  numeric/precise.cpp
  numeric/simd.cpp
  numeric/wide.cpp
  predict/classical.cpp
  predict/classical_problem.cpp
  symbolic/collect.cpp
  symbolic/elimination.cpp
  symbolic/evaluate.cpp
  symbolic/graph.cpp
  symbolic/groups.cpp
  symbolic/series_arrangement.cpp
  symbolic/series_plan.cpp
  symbolic/simple_roots.cpp
  symbolic/sparse_derivatives.cpp
  symbolic/tape.cpp
  symbolic/parse.cpp
)
add_library(carom::kernel ALIAS carom_kernel)
target_include_directories(carom_kernel PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(carom_kernel PUBLIC cxx_std_20)
# A multiply and an add that the compiler fuses at will would make results depend on the processor.
target_compile_options(carom_kernel PUBLIC -ffp-contract=off -fno-math-errno)
target_compile_definitions(carom_kernel PUBLIC
  "HWY_DISABLED_TARGETS=~(HWY_SCALAR|HWY_EMU128|HWY_NEON|HWY_AVX2|HWY_AVX3)")
target_link_libraries(carom_kernel
  PUBLIC Boost::headers carom_deps::mpfr fmt::fmt hwy::hwy carom_deps::sleef)
