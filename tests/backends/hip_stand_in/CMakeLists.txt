# A libamdhip64 for NVIDIA cards, with which the HIP back end's host code can be run where there is no AMD card.
find_path(QUERN_STAND_IN_TOOLKIT include/cuda_runtime_api.h NO_DEFAULT_PATH REQUIRED
          PATHS ${QUERN_HIP_STAND_IN}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux ${QUERN_HIP_STAND_IN})
get_property(amd_targets GLOBAL PROPERTY QUERN_TARGETS)
list(FILTER amd_targets INCLUDE REGEX ^gfx)
if(NOT amd_targets OR NOT QUERN_HEADERS_hip)
  message(FATAL_ERROR "The stand-in needs the HIP back end, and HIP's headers (libamdhip64-dev)")
endif()

# PTX too, which the driver compiles for any other card.
set(flags -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_75,code=compute_75)
list(GET amd_targets 0 amd_target)
set(fatbins "")
set(code "")
set(rows "")
# The library's modules, and the command's samples of users' kernels.
set(samples user_quern_samples_sample)
set(samples_folder ${PROJECT_BINARY_DIR}/cli/quern_samples.kernels)
set(modules ${QUERN_MODULES} ${samples})
set(sources ${module_sources} ${samples_folder}/${samples}.c)
foreach(module source IN ZIP_LISTS modules sources)
  set(stem ${QUERN_GENERATED}/modules/${module})
  if(module STREQUAL samples)
    set(stem ${samples_folder}/modules/${module})
    list(APPEND flags -DQK_USERS_MODULE -I${PROJECT_SOURCE_DIR}/cli/kernels)
  endif()
  add_custom_command(OUTPUT ${module}.fatbin
    COMMAND ${QUERN_HIP_STAND_IN}/bin/nvcc -x cu -std=c++17 -fatbin ${flags} -I${PROJECT_SOURCE_DIR}
            -include ${CMAKE_CURRENT_SOURCE_DIR}/language.h ${source} -o ${module}.fatbin
    DEPENDS ${stem}.digest language.h ${PROJECT_SOURCE_DIR}/backends/cuda/language.h
            ${PROJECT_SOURCE_DIR}/backends/hip/frame.h
    COMMENT "Compiling ${module} for the HIP stand-in" VERBATIM)
  list(APPEND fatbins ${CMAKE_CURRENT_BINARY_DIR}/${module}.fatbin)
  qn_embed(amd_${module} ${stem}.${amd_target} amd)
  qn_embed(nvidia_${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}.fatbin nvidia)
  string(APPEND code "${amd}${nvidia}")
  string(APPEND rows "{amd_${module}, amd_${module}_end, nvidia_${module}}, ")
endforeach()
qn_write_file(${QUERN_GENERATED}/stand_in_modules.h "${code}#define MODULES ${rows}\n")

add_library(hip_stand_in MODULE stand_in.c)
add_dependencies(hip_stand_in quern_core quern_samples)
set_source_files_properties(stand_in.c PROPERTIES OBJECT_DEPENDS "${fatbins}")
set_target_properties(hip_stand_in PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.7 C_VISIBILITY_PRESET default
                      C_EXTENSIONS ON SKIP_BUILD_RPATH ON)
target_compile_definitions(hip_stand_in PRIVATE __HIP_PLATFORM_NVIDIA__
                           $<TARGET_PROPERTY:quern_core,COMPILE_DEFINITIONS>)
target_include_directories(hip_stand_in PRIVATE $<TARGET_PROPERTY:quern_core,INCLUDE_DIRECTORIES>)
target_include_directories(hip_stand_in SYSTEM PRIVATE ${QUERN_HEADERS_hip} ${QUERN_STAND_IN_TOOLKIT}/include)
target_link_directories(hip_stand_in PRIVATE ${QUERN_STAND_IN_TOOLKIT}/lib ${QUERN_STAND_IN_TOOLKIT}/lib/stubs)
target_link_libraries(hip_stand_in PRIVATE cudart_static cuda Threads::Threads ${CMAKE_DL_LIBS} -Wl,-z,defs)
