function(carom_example name library expected)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE ${library})
  add_test(NAME "example ${name}" COMMAND example_${name})
  set_tests_properties("example ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "^${expected}\n$")
endfunction()

# A fall from h takes sqrt(h/5), and each later flight is a fifth of the speed of leaving.
carom_example(bouncing_balls carom::kernel "t = 1: ball 0 leaves at 5
t = 1.5: ball 1 leaves at 7.5
t = 2: ball 0 leaves at 2.5
t = 2.5: ball 0 leaves at 1.25")

carom_example(sweep carom::carom "e = 0.2: 13 collisions
e = 0.18: 25 collisions
e = 0.1: inf collisions")

carom_example(equations carom::carom "sin.2. = 0.909297426826")
