trilemma_library(properties . libraries sampling provers provers/loop provers/region provers/algebra
                 provers/box provers/squares provers/general proof_text search results calculation
                 check audit)
target_link_libraries(trilemma_properties
  PUBLIC trilemma::core trilemma::claim_files trilemma::certificate_json rapidcheck
  PRIVATE Eigen3::Eigen fmt::fmt ${FLINT_LIBRARY})
trilemma_add_csdp(trilemma_properties)
file(GLOB libraries CONFIGURE_DEPENDS libraries/*.claims)
trilemma_embed(trilemma_properties library_files ${libraries})
