# Tests of the library as a host program meets it.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/api/*.h)
add_custom_command(OUTPUT null_calls.inc DEPENDS null_calls.py ${headers}
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/null_calls.py ${PROJECT_SOURCE_DIR}/api null_calls.inc)
add_executable(api_null_arguments null_arguments.c null_calls.inc)
target_include_directories(api_null_arguments PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(api_null_arguments PRIVATE quern_testing)
add_test(NAME api_null_arguments COMMAND api_null_arguments)

# This one loads the shared library itself.
add_executable(api_guest guest.c)
target_include_directories(api_guest PRIVATE ${PROJECT_SOURCE_DIR}/api ${PROJECT_SOURCE_DIR})
target_compile_definitions(api_guest PRIVATE LIBRARY="$<TARGET_FILE:quern>")
target_link_libraries(api_guest PRIVATE ${CMOCKA_LIBRARY} ${CMAKE_DL_LIBS})
add_dependencies(api_guest quern)
add_test(NAME api_guest COMMAND api_guest)
