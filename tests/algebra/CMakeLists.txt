# The field headers as each kind of device builds them: a CPU, a GPU, and a GPU with a carry flag.
foreach(variant IN ITEMS 64_0 32_0 32_1)
  string(REPLACE "_" ";" settings ${variant})
  list(GET settings 0 bits)
  list(GET settings 1 flag)
  add_executable(test_algebra_field_${variant} field.c)
  target_compile_definitions(test_algebra_field_${variant} PRIVATE QK_LIMB_BITS=${bits} QK_CARRY_FLAG=${flag}
                             QUERN_CHECKED)
  target_link_libraries(test_algebra_field_${variant} PRIVATE quern_testing)
  add_test(NAME algebra_field_${variant} COMMAND test_algebra_field_${variant})
endforeach()

add_test(NAME algebra_refuses_a_field_without_room
         COMMAND ${CMAKE_C_COMPILER} -x c -fsyntax-only -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/too_wide.inc)
set_tests_properties(algebra_refuses_a_field_without_room PROPERTIES PASS_REGULAR_EXPRESSION "p must be below R / 2")
