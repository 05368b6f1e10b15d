# ranks.c reaches the library's internals, so it takes the transport's source rather than quern_mpi.
# ci/stages.sh runs it under mpirun.
if(TARGET quern_mpi)
  find_package(MPI COMPONENTS C QUIET)
  add_executable(team_ranks ranks.c ${PROJECT_SOURCE_DIR}/mpi/transport.c)
  target_link_libraries(team_ranks PRIVATE quern_core MPI::MPI_C)

  # The install trials' program, here against the build tree, which also gives ci/lint its flags.
  add_executable(example_cluster ../install/user/cluster.c)
  target_link_libraries(example_cluster PRIVATE quern::mpi)
endif()
