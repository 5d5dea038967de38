add_library(trilemma_certificates INTERFACE)
target_link_libraries(trilemma_certificates INTERFACE trilemma::certificate_json trilemma::coq)
trilemma_export(certificates)

# The checker links no search, prover or JSON code. The target standalone_checker tests that.
trilemma_library(check check arithmetic terms rules/loop rules/region rules/algebra rules/box
                 rules/general heuristics parsing)
target_link_libraries(trilemma_check PUBLIC trilemma::exact PRIVATE fmt::fmt ${FLINT_LIBRARY})

trilemma_library(certificate_json json)
target_link_libraries(trilemma_certificate_json
  PUBLIC trilemma::check trilemma::extensions
  PRIVATE nlohmann_json::nlohmann_json fmt::fmt)

trilemma_library(coq coq)
file(GLOB theory CONFIGURE_DEPENDS coq/theory/*.v)
trilemma_embed(trilemma_coq coq_files ${theory})
target_link_libraries(trilemma_coq PUBLIC trilemma::certificate_json PRIVATE fmt::fmt)
