# A user's project, which trials.sh copies out of the checkout along with examples/. It finds an installed quern, or
# with -DREPOSITORY=URL fetches one.
cmake_minimum_required(VERSION 3.20)
project(user LANGUAGES C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(quern GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(quern)
else()
  find_package(quern 0.1 REQUIRED COMPONENTS static mpi)
endif()

add_executable(shared examples/bell.c)
target_link_libraries(shared PRIVATE quern::quern m)
add_executable(static examples/bell.c)
target_link_libraries(static PRIVATE quern::static m)
add_executable(cluster cluster.c)
target_link_libraries(cluster PRIVATE quern::mpi)
add_executable(relinked relinked.c)
target_link_libraries(relinked PRIVATE quern::rapidsnark)
add_executable(kernel examples/kernel/main.c)
target_link_libraries(kernel PRIVATE quern::static)
quern_add_kernels(kernel examples/kernel/trace.c)
