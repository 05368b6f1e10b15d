# Each folder in QUERN_BACKENDS adds its host code to quern_core, or calls qn_leave_out. If it builds
# modules ahead of time, its targets.cmake finds the compiler and calls qn_add_target.

# Leaves a back end out of the build. `why` is what `quern devices` will say, and names the remedy.
function(qn_leave_out name why)
  if(name IN_LIST QUERN_REQUIRE)
    message(FATAL_ERROR "The ${name} back end is required, but ${why}")
  endif()
  message(STATUS "Back end ${name} is left out: ${why}")
  configure_file(${PROJECT_SOURCE_DIR}/backends/absent.c.in no_${name}.c @ONLY)
  target_sources(quern_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/no_${name}.c)
endfunction()

list(TRANSFORM QUERN_BACKENDS REPLACE "(.+)" "X(\\1)" OUTPUT_VARIABLE names)
list(JOIN names " " names)
qn_write_file(${QUERN_GENERATED}/backend_list.h "#define QN_BACKENDS(X) ${names}\n")
target_sources(quern_core PRIVATE compiler.c list.c driver.c table_ring.c)
foreach(name IN LISTS QUERN_BACKENDS)
  if(name IN_LIST QUERN_WITHOUT)
    qn_leave_out(${name} "it was turned off with QUERN_WITHOUT")
  else()
    add_subdirectory(${name})
  endif()
endforeach()
