# The optional library quern_mpi, beside libquern. MPI_C_COMPILER chooses among several MPIs.
if(NOT "mpi" IN_LIST QUERN_WITHOUT)
  find_package(MPI COMPONENTS C QUIET)
endif()
if(NOT MPI_C_FOUND)
  if("mpi" IN_LIST QUERN_REQUIRE)
    message(FATAL_ERROR "MPI was not found: install libopenmpi-dev or libmpich-dev")
  endif()
  message(STATUS "quern_mpi is left out: it needs an MPI, such as libopenmpi-dev")
  return()
endif()

add_library(quern_mpi SHARED transport.c world.c)
target_include_directories(quern_mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(quern_mpi PUBLIC quern MPI::MPI_C)
add_library(quern::mpi ALIAS quern_mpi)
set_target_properties(quern_mpi PROPERTIES EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION ${QUERN_ABI}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
