# The driver compiles device code on the user's host, from each module's source, so this needs no compiler or header.
qn_embed(qn_opencl_prelude ${CMAKE_CURRENT_SOURCE_DIR}/language.h embedding)
qn_write_file(${QUERN_GENERATED}/opencl_prelude.h "${embedding}")
set_source_files_properties(program.c TARGET_DIRECTORY quern_core
                            PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/language.h)

target_sources(quern_core PRIVATE devices.c kernels.c opencl.c program.c)
