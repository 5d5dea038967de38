find_package(benchmark REQUIRED)

add_executable(kernel_bench kernel_bench.cpp)
trilemma_configure(kernel_bench)
target_link_libraries(kernel_bench PRIVATE trilemma::properties benchmark::benchmark ${BALL_LIBRARIES})

add_executable(arb_peer peers/arb_peer.cpp)
trilemma_configure(arb_peer)
target_link_libraries(arb_peer PRIVATE ${BALL_LIBRARIES} ${MPFR_LIBRARY} ${GMP_LIBRARY})

add_executable(general_proof_bench general_proof_bench.cpp)
trilemma_configure(general_proof_bench)
target_link_libraries(general_proof_bench PRIVATE trilemma::properties fmt::fmt)

add_executable(run_game_bench run_game_bench.cpp)
trilemma_configure(run_game_bench)
target_link_libraries(run_game_bench PRIVATE trilemma::commands fmt::fmt)
