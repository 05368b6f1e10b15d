# A program with a kernel of its own. Install quern, and then:
#   cmake -S examples/kernel -B build-kernel -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-kernel
cmake_minimum_required(VERSION 3.20)
project(kernel LANGUAGES C)

find_package(quern 0.2 REQUIRED)

add_executable(kernel main.c)
target_link_libraries(kernel PRIVATE quern::quern)
quern_add_kernels(kernel trace.c)
