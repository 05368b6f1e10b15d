# Each test_NAME.py is a unittest program that runs the command as a user does.

# The command with a library whose launches go wrong on request: see faulty.c.
add_executable(quern_faulty faulty.c)
target_link_libraries(quern_faulty PRIVATE quern_commands quern_core)
target_link_options(quern_faulty PRIVATE LINKER:--wrap=qn_launch,--wrap=quern_context_create)

add_test(NAME check_small COMMAND quern_cli check --small)

string(JOIN " " emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.+)\\.py$" "cli_\\1" name ${script})
  # Named as a target, the host's Python would be run under a cross build's emulator.
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${script})
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    QUERN_PROGRAM=$<TARGET_FILE:quern_cli> QUERN_FAULTY=$<TARGET_FILE:quern_faulty> "QUERN_EMULATOR=${emulator}")
endforeach()
