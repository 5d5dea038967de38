# The toolchain of the sanitizer presets: the clang that `scripts/setup clang` installs.
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/llvm-version
                OUTPUT_VARIABLE llvm_version OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CMAKE_C_COMPILER clang-${llvm_version})
set(CMAKE_CXX_COMPILER clang++-${llvm_version})
