# The headers, the CMake package and the pkg-config file.
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/opslib)

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/opslibConfig.cmake.in opslibConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(opslibConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY ${OPSLIB_INCLUDE_DIR}/ TYPE INCLUDE)
install(TARGETS opslib EXPORT opslibTargets)
install(EXPORT opslibTargets NAMESPACE opslib:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/opslibConfig.cmake ${PROJECT_BINARY_DIR}/opslibConfigVersion.cmake
  DESTINATION ${package_dir})
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/ DESTINATION ${package_dir}
  REGEX "/(apt-install|(archive|development|install)\\.cmake|[^/]*\\.in)$" EXCLUDE)

# A relative path, so that the installed tree can be moved.
file(RELATIVE_PATH includes_from_pkgconfig
  ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/opslib.pc.in opslib.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/opslib.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
