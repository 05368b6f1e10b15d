# What `cmake --install` and CPack give. The component `mpi` is apart, so that the rest depends on no MPI.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/quern)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

# Everything finds the rest relative to itself, so an installed tree can be moved.
file(RELATIVE_PATH libraries_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH libraries_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH headers_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set_target_properties(quern_cli PROPERTIES INSTALL_RPATH $ORIGIN/${libraries_from_command})

install(TARGETS quern EXPORT quern INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS quern_cli quern_core)
install(DIRECTORY api/quern TYPE INCLUDE PATTERN mpi.h EXCLUDE)

if(TARGET quern_rapidsnark)
  set(folder ${CMAKE_INSTALL_INCLUDEDIR}/quern-rapidsnark)
  set_target_properties(quern_rapidsnark PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS quern_rapidsnark EXPORT quern INCLUDES DESTINATION ${folder})
  install(FILES bindings/rapidsnark/prover.h DESTINATION ${folder})
endif()

# What quern_add_kernels needs, laid out as it is here.
file(GLOB scripts RELATIVE ${PROJECT_SOURCE_DIR} backends/*/targets.cmake)
foreach(file IN ITEMS cmake/kernels.cmake cmake/modules.cmake ${scripts} ${QUERN_DEVICE_HEADERS})
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/quern/${folder})
endforeach()

install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE-APACHE LICENSE-MIT TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES ${packaging}/completion.bash RENAME quern
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

install(EXPORT quern NAMESPACE quern:: FILE quern-targets.cmake DESTINATION ${cmake_folder})
configure_package_config_file(${packaging}/quern-config.cmake.in quern-config.cmake
  INSTALL_DESTINATION ${cmake_folder} PATH_VARS CMAKE_INSTALL_DATADIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(quern-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/quern-config.cmake ${PROJECT_BINARY_DIR}/quern-config-version.cmake
        DESTINATION ${cmake_folder})

configure_file(${packaging}/quern.pc.in quern.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/quern.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The manual page is made from the command's own help, so the command must run here.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "The manual page is left out: a cross build needs CMAKE_CROSSCOMPILING_EMULATOR for it")
else()
  add_custom_command(OUTPUT quern.1
    COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:quern_cli>"
            -DVERSION=${PROJECT_VERSION} -DOUTPUT=quern.1 -P ${packaging}/manual.cmake
    DEPENDS quern_cli ${packaging}/manual.cmake ${packaging}/quern.1.in VERBATIM)
  add_custom_target(quern_manual ALL DEPENDS quern.1)
  install(FILES ${PROJECT_BINARY_DIR}/quern.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(TARGET quern_mpi)
  set_target_properties(quern_mpi PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS quern_mpi EXPORT quern_mpi COMPONENT mpi)
  install(FILES api/quern/mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/quern COMPONENT mpi)
  install(EXPORT quern_mpi NAMESPACE quern:: FILE quern-mpi-targets.cmake DESTINATION ${cmake_folder} COMPONENT mpi)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The quern developers")
set(CPACK_PACKAGE_VENDOR "The quern developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Proof-system kernels and a quantum simulator on CUDA, HIP, OpenCL or the CPU")
set(CPACK_PACKAGE_DESCRIPTION "One library and command, which run with or without a GPU.")
set(CPACK_PACKAGE_FILE_NAME quern-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME quern)
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "quern-mpi, ocl-icd-libopencl1")
set(CPACK_DEBIAN_MPI_PACKAGE_NAME quern-mpi)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "quern (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The library that lets quern share a job among MPI ranks.")
include(CPack)
