include(targets.cmake)

# A module that is compiled at run time gets the same flags.
set(rows "")
get_property(targets GLOBAL PROPERTY QUERN_TARGETS)
foreach(target IN LISTS targets)
  get_property(flags GLOBAL PROPERTY QUERN_TARGET_${target})
  list(POP_FRONT flags backend form)
  list(JOIN flags "\", \"" flags)
  if(backend STREQUAL "cpu")
    string(APPEND rows "{\"${target}\", \"${flags}\"}, ")
  endif()
endforeach()
qn_write_file(${QUERN_GENERATED}/cpu_flags.h "#define QN_CPU_FLAGS ${rows}\n")

target_sources(quern_core PRIVATE cpu.c builds.c compile.c modules.c)
