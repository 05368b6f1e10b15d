# The command, build/quern. It finds the library beside itself. Of the library's own files it includes only the
# inline helpers in support/.

add_library(quern_samples STATIC)
target_include_directories(quern_samples PRIVATE ${PROJECT_SOURCE_DIR}/api)
quern_add_kernels(quern_samples kernels/sample.c)

# Groth16 keys for checks, benchmarks and tests. Whatever links this links the library too.
file(GLOB sources CONFIGURE_DEPENDS cases/synthetic/*.c)
add_library(quern_synthetic STATIC ${sources})
target_include_directories(quern_synthetic PUBLIC ${PROJECT_SOURCE_DIR}/api ${PROJECT_SOURCE_DIR})

# Objects of their own, because tests link them with a deliberately faulty library too.
file(GLOB sources CONFIGURE_DEPENDS *.c cases/*.c)
add_library(quern_commands OBJECT ${sources})
target_include_directories(quern_commands PUBLIC ${PROJECT_SOURCE_DIR}/api ${PROJECT_SOURCE_DIR} ${JANSSON_INCLUDE_DIR})
set_source_files_properties(team.c PROPERTIES COMPILE_DEFINITIONS MPI_LIBRARY="libquern_mpi.so.${QUERN_ABI}")
target_link_libraries(quern_commands PUBLIC quern_samples quern_synthetic ${JANSSON_LIBRARY} ${CMAKE_DL_LIBS} m)

add_executable(quern_cli)
target_link_libraries(quern_cli PRIVATE quern_commands quern)
set_target_properties(quern_cli PROPERTIES OUTPUT_NAME quern RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
