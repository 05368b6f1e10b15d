# The driver compiles device code on the user's host, so this embeds text and needs no compiler or header.
set(texts "")
foreach(module IN LISTS QUERN_MODULES)
  list(APPEND texts ${QUERN_MODULE_TEXT_${module}})
endforeach()
qn_embed(qn_opencl_modules ${texts})
qn_embed(qn_opencl_dialect ${CMAKE_CURRENT_SOURCE_DIR}/dialect.h)

target_sources(quern_core PRIVATE devices.c kernels.c opencl.c program.c)
