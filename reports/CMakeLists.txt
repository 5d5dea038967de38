trilemma_library(reports . text json referee ci html typesetting review)
trilemma_embed(trilemma_reports report_files html/style.css)
target_compile_definitions(trilemma_reports PRIVATE TRILEMMA_VERSION="${PROJECT_VERSION}")
target_link_libraries(trilemma_reports
  PUBLIC trilemma::commands fmt::fmt
  PRIVATE ${CSV_LIBRARY} ${PUGIXML_LIBRARY})
