# Assembles the package in this binary directory, which then serves as PYTHONPATH.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

set(package_directory ${CMAKE_CURRENT_BINARY_DIR}/trilemma)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(trilemma_native MODULE WITH_SOABI ${sources})
trilemma_configure(trilemma_native)
trilemma_add_unity_batches(trilemma_native ${sources})
trilemma_use_precompiled_headers(trilemma_native ${precompiled_kind})
target_compile_definitions(trilemma_native PRIVATE TRILEMMA_VERSION="${PROJECT_VERSION}")
target_link_libraries(trilemma_native PRIVATE trilemma::reports pybind11::headers)
set_target_properties(trilemma_native PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package_directory}
  CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
# Debian compiles its static RapidCheck for executables, so that code assumes that its own symbols
# cannot be interposed. --exclude-libs makes the symbols of every archive local, which ensures it.
target_link_options(trilemma_native PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)

if(SKBUILD)
  install(TARGETS trilemma_native DESTINATION trilemma COMPONENT wheel)
  install(TARGETS trilemma DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  # The binaries contain code of these Debian packages. Another system may lack the files.
  foreach(package libboost-dev libcli11-dev libeigen3-dev libfmt-dev libhwy-dev libpugixml-dev
                  librapidcheck-dev libsdp-dev libtbb-dev nlohmann-json3-dev pybind11-dev)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    install(FILES ${notice} RENAME ${package} OPTIONAL
            DESTINATION ${SKBUILD_METADATA_DIR}/licenses/third-party COMPONENT wheel)
  endforeach()
  return()
endif()

file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/trilemma
     trilemma/*.py trilemma/*.pyi trilemma/py.typed)
file(MAKE_DIRECTORY ${package_directory})
foreach(file IN LISTS package_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/trilemma/${file} ${package_directory}/${file} SYMBOLIC)
endforeach()
# pytest finds the plugin through this metadata, as it does after an installation.
file(WRITE ${package_directory}.dist-info/METADATA
     "Metadata-Version: 2.1\nName: trilemma\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${package_directory}.dist-info/entry_points.txt
     "[pytest11]\ntrilemma.pytest_plugin = trilemma.pytest_plugin\n")
