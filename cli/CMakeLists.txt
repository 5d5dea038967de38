file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(trilemma ${sources})
trilemma_configure(trilemma)
trilemma_add_unity_batches(trilemma ${sources})
trilemma_use_precompiled_headers(trilemma ${precompiled_kind})
target_compile_definitions(trilemma PRIVATE TRILEMMA_VERSION="${PROJECT_VERSION}")
target_link_libraries(trilemma PRIVATE trilemma::reports CLI11::CLI11 ${PUGIXML_LIBRARY})
# Once installed, it must still find libraries that are not in the system's directories.
set_target_properties(trilemma PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                          INSTALL_RPATH_USE_LINK_PATH ON)
# Each shared library costs start-up time, even if the program uses none of its symbols.
target_link_options(trilemma PRIVATE LINKER:--as-needed)
