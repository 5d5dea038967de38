trilemma_library(commands .)
trilemma_embed(trilemma_commands starter_files starter.claims)
target_compile_definitions(trilemma_commands PRIVATE TRILEMMA_VERSION="${PROJECT_VERSION}")
target_link_libraries(trilemma_commands
  PUBLIC trilemma::properties trilemma::coq nlohmann_json::nlohmann_json
  PRIVATE fmt::fmt)
