# What `cmake --install` and CPack deliver: the command, the library, its headers, and the files that find them.
include(CMakePackageConfigHelpers)

install(TARGETS netc RUNTIME)
if(TARGET netc_mpi)
  install(TARGETS netc_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/netc)
endif()
install(TARGETS netc_library EXPORT netc LIBRARY)
install(DIRECTORY runtime/include/netc TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/netc)
install(EXPORT netc NAMESPACE netc:: FILE netc-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(netc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/netc-config-version.cmake DESTINATION ${package_folder})

# Its paths are relative to itself, so the tarball can be unpacked anywhere.
file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT netc.pc @ONLY CONTENT [[
Name: netc
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@to_include@
Libs: -L${pcfiledir}/.. -lnetc
]])
install(FILES ${PROJECT_BINARY_DIR}/netc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT netc)  # a .deb must name a maintainer
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It compiles a network and its training to machine code, as a command or a library.")
  include(CPack)
endif()
