# Each tests/FOLDER/test_NAME.c is a cmocka program, linked with the library's internals and tests/support/.
# A folder that has a CMakeLists.txt adds its other tests there. The variable QUERN_DEVICE chooses the device.

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  add_executable(example_${name} ${example})
  target_link_libraries(example_${name} PRIVATE quern m)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
set_property(TEST example_compile PROPERTY ENVIRONMENT QUERN_CC=${CMAKE_C_COMPILER})
set_property(TEST example_compile PROPERTY SKIP_REGULAR_EXPRESSION "needs (NVRTC|hipRTC)")
set_property(TEST example_fflonk PROPERTY WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/fflonk/tiny)
set_property(TEST example_groth16 PROPERTY WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/groth16/product)

# The install trial also builds this one as a user does, against an installed quern.
add_executable(example_kernel ${PROJECT_SOURCE_DIR}/examples/kernel/main.c)
target_link_libraries(example_kernel PRIVATE quern)
quern_add_kernels(example_kernel ${PROJECT_SOURCE_DIR}/examples/kernel/trace.c)
add_test(NAME example_kernel COMMAND example_kernel)

# The first whole C program on each page of the manual.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  file(READ ${page} text)
  if(text MATCHES "```c\n(#include[^`]*int main[^`]*)```")
    cmake_path(GET page STEM name)
    qn_write_file(${QUERN_GENERATED}/manual_${name}.c "${CMAKE_MATCH_1}")
    add_executable(manual_${name} ${QUERN_GENERATED}/manual_${name}.c)
    target_link_libraries(manual_${name} PRIVATE quern)
    add_test(NAME manual_${name} COMMAND manual_${name})
  endif()
endforeach()
set_tests_properties(manual_README PROPERTIES PASS_REGULAR_EXPRESSION "^11\n$")
set_tests_properties(manual_simulator PROPERTIES PASS_REGULAR_EXPRESSION "= 1\n$")
set_tests_properties(manual_bn254 PROPERTIES PASS_REGULAR_EXPRESSION "= 23 G\n$")

add_test(NAME exports COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${CMAKE_NM} $<TARGET_FILE:quern>
                              ${PROJECT_SOURCE_DIR}/api/quern)

find_library(CMOCKA_LIBRARY cmocka)
find_library(GMP_LIBRARY gmp)
find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT CMOCKA_LIBRARY OR NOT GMP_LIBRARY OR NOT Python3_FOUND)
  message(STATUS "Most tests are left out: they need cmocka, GMP and Python 3.10, which ci/test installs")
  return()
endif()

# What every test links. It is an archive, so a test takes only the parts of tests/support/ that it uses.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(quern_testing INTERFACE)
set(libraries quern_core ${CMOCKA_LIBRARY} ${GMP_LIBRARY} ${JANSSON_LIBRARY})
target_link_libraries(quern_testing INTERFACE ${libraries})
target_compile_definitions(quern_testing INTERFACE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
if(support)
  add_library(quern_test_support STATIC ${support})
  target_link_libraries(quern_test_support PRIVATE ${libraries})
  target_compile_definitions(quern_test_support PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  target_link_libraries(quern_testing INTERFACE quern_test_support)
endif()

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(program IN LISTS programs)
  string(REGEX REPLACE "/test_(.+)\\.c$" "_\\1" name ${program})
  add_executable(test_${name} ${program})
  target_link_libraries(test_${name} PRIVATE quern_testing)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

if(TARGET test_runtime_faults)
  target_link_options(test_runtime_host PRIVATE LINKER:--wrap=fopen)
  target_link_options(test_runtime_threads PRIVATE LINKER:--wrap=pthread_create)
  target_link_options(test_runtime_faults PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=aligned_alloc)
endif()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
