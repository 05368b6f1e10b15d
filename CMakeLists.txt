cmake_minimum_required(VERSION 3.20)
project(quern VERSION 0.1.0 LANGUAGES C)

# The list of back ends, in the order that "auto" tries them. Each is a folder in backends/.
set(QUERN_BACKENDS cuda hip opencl cpu)

set(QUERN_WITHOUT "" CACHE STRING "Back ends to leave out")
set(QUERN_REQUIRE "" CACHE STRING "Back ends whose missing compiler is an error")
option(QUERN_ALL_TARGETS "Build device code for every supported GPU, as a release does" OFF)
option(QUERN_WERROR "Treat warnings as errors" OFF)
option(QUERN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation> $<$<BOOL:${QUERN_WERROR}>:-Werror>)
if(QUERN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
include(cmake/kernels.cmake)
include(cmake/embed.cmake)

# Everything inside the library. Tests link this, and so reach its internals; all else links `quern`.
add_library(quern_core STATIC)
target_include_directories(quern_core PUBLIC api . ${QUERN_GENERATED})
target_link_libraries(quern_core PUBLIC OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS} m)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.c runtime/*.c workloads/*.c)
list(FILTER sources EXCLUDE REGEX "runtime/version.c$")
target_sources(quern_core PRIVATE ${sources})
add_subdirectory(backends)
add_subdirectory(workloads/sim/qasm)

add_library(quern SHARED runtime/version.c)
target_compile_definitions(quern PRIVATE QUERN_VERSION="${PROJECT_VERSION}")
target_include_directories(quern PUBLIC api)
target_link_libraries(quern PRIVATE -Wl,--whole-archive quern_core -Wl,--no-whole-archive)
set_target_properties(quern PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(cli)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  enable_testing()
  add_subdirectory(tests)
endif()
