# kernel_peers times users' kernels beside the same ones in plain CUDA. Like a user's program, it needs an installed
# quern; and nvcc.
cmake_minimum_required(VERSION 3.20)
project(kernel_peers LANGUAGES C)

find_package(quern 0.2 REQUIRED)
find_package(Threads REQUIRED)
set(QUERN_REQUIRE cuda)
set(project_root ${CMAKE_CURRENT_SOURCE_DIR}/../..)

add_executable(kernel_peers main.c plain.o)
quern_add_kernels(kernel_peers ${project_root}/cli/kernels/sample.c)
target_include_directories(kernel_peers PRIVATE ${project_root})
target_compile_options(kernel_peers PRIVATE -O2)
target_compile_definitions(kernel_peers PRIVATE _GNU_SOURCE)

list(TRANSFORM QUERN_CUDA_TARGETS REPLACE "(.+)" "-gencode=arch=compute_\\1,code=sm_\\1" OUTPUT_VARIABLE flags)
add_custom_command(OUTPUT plain.o DEPENDS plain.cu plain.h VERBATIM
  COMMAND ${QUERN_NVCC} -O3 ${flags} -Xcompiler=-fPIC -I${project_root} -c ${CMAKE_CURRENT_SOURCE_DIR}/plain.cu -o plain.o)
cmake_path(GET QUERN_NVCC PARENT_PATH bin)
find_library(CUDA_RUNTIME cudart_static HINTS ${bin}/.. PATH_SUFFIXES lib lib64 REQUIRED)
target_link_libraries(kernel_peers PRIVATE quern::quern ${CUDA_RUNTIME} stdc++ Threads::Threads ${CMAKE_DL_LIBS})
