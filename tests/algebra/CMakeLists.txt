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

# Eight elements at once. A module has one such field, so each gets a program.
get_property(flags GLOBAL PROPERTY QUERN_TARGET_avx512)
if(flags)
  list(POP_FRONT flags backend form)
  foreach(field IN ITEMS fr fq fq2 bls_fr bls_fq bls_fq2)
    add_executable(test_algebra_ifma_${field} ifma.c)
    target_compile_options(test_algebra_ifma_${field} PRIVATE ${flags} -mavx512ifma -O1)
    target_compile_definitions(test_algebra_ifma_${field} PRIVATE TESTED=${field} QUERN_CHECKED)
    if(field MATCHES "(.*)2$")
      target_compile_definitions(test_algebra_ifma_${field} PRIVATE TESTED_PARTS=${CMAKE_MATCH_1})
    endif()
    target_link_libraries(test_algebra_ifma_${field} PRIVATE quern_testing)
    add_test(NAME algebra_ifma_${field} COMMAND test_algebra_ifma_${field})
    set_tests_properties(algebra_ifma_${field} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

add_test(NAME algebra_refuses_a_field_without_room
         COMMAND ${CMAKE_C_COMPILER} -x c -fsyntax-only -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/too_wide.inc)
set_tests_properties(algebra_refuses_a_field_without_room PROPERTIES PASS_REGULAR_EXPRESSION "p must be below R / 2")
