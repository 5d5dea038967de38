# What `cmake --install` and `cpack` deliver. trilemma_library installs each library itself.

include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/trilemma)
install(TARGETS trilemma EXPORT trilemma)
install(EXPORT trilemma NAMESPACE trilemma:: FILE trilemmaTargets.cmake
        DESTINATION ${package_directory})
write_basic_package_version_file(trilemmaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/trilemmaConfig.cmake ${PROJECT_BINARY_DIR}/trilemmaConfigVersion.cmake
        DESTINATION ${package_directory})
install(DIRECTORY core certificates properties commands reports
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/trilemma FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY schemas examples DESTINATION ${CMAKE_INSTALL_DATADIR}/trilemma)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR})

add_custom_command(OUTPUT trilemma.1 trilemma.bash DEPENDS trilemma
  COMMAND trilemma manual > trilemma.1
  COMMAND trilemma manual --completion > trilemma.bash)
add_custom_target(trilemma_manual ALL DEPENDS trilemma.1 trilemma.bash)
install(FILES ${PROJECT_BINARY_DIR}/trilemma.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/trilemma.bash RENAME trilemma
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the trilemma authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Finds counterexamples and proofs for lemmas on curation, with checkable certificates.")
# The program's shared libraries are found from the binary. The rest serve the C++ interface.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
  libboost-dev libgmp-dev libmpfr-dev libeigen3-dev librapidcheck-dev libflint-dev
  "libflint-arb-dev | libflint-dev (>= 3)" libhwy-dev libtbb-dev libfmt-dev nlohmann-json3-dev
  libcsv-dev libgtest-dev)
include(CPack)
