#pragma once

#include <array>
#include <cstddef>

namespace trilemma::batch {

/// For exp(-max_range) <= z <= 1, the sum of weights[q] exp(-nodes[q] z) is 1 / z within a relative
/// error of `error`. It needs about half the nodes of Quadrature, which serves every range.
struct ShortRule {
  static constexpr std::size_t max_node_count = 24;
  static constexpr double error = 1.1e-14;

  double max_range;
  std::size_t node_count;
  /// In increasing order.
  std::array<double, max_node_count> nodes;
  std::array<double, max_node_count> weights;
};

/// Each rule of k nodes equals 1 / z at the 2 k points dn((2 j + 1) K(m) / (4 k), m) for m = 1 -
/// exp(-2 max_range), which is nearly optimal. Newton's method solved those equations, by
/// continuation in the range from the Gauss-Laguerre rule.
inline constexpr std::array<ShortRule, 3> short_rules{{
    {0.9,
     8,
     {0x1.043fdeb4d9909p-2, 0x1.5a23d0d054ea8p+0, 0x1.b10f27082ad24p+1, 0x1.9d361b97dbfe2p+2,
      0x1.586d2eed55099p+3, 0x1.0a50ed3171df1p+4, 0x1.8c4d2dabb3e05p+4, 0x1.26a99ed9444a1p+5},
     {0x1.4eb08b4f993ddp-1, 0x1.8d30b49633abcp+0, 0x1.43a4f9026cc11p+1, 0x1.d30ca9899c2f1p+1,
      0x1.413cdbd81782dp+2, 0x1.b634a25c5085bp+2, 0x1.3482ca310f3ep+3, 0x1.ecf2e8ffb7ea3p+3}},
    {3.1,
     16,
     {0x1.fdb4597a66096p-3, 0x1.5276b1d1cbc91p+0, 0x1.a634d779ab5c2p+1, 0x1.90ce77611fbacp+2,
      0x1.4b3ad8cb7d4ep+3, 0x1.f8a9073286006p+3, 0x1.6d3ae7d985699p+4, 0x1.ff5d59ab4f997p+4,
      0x1.5e5ce5829deb1p+5, 0x1.d99fe7b796f0fp+5, 0x1.3d8deecac475dp+6, 0x1.a8212203b3e4fp+6,
      0x1.1b1b3367aeeebp+7, 0x1.7b5d598b175d5p+7, 0x1.01045c57905e5p+8, 0x1.673059779a7f2p+8},
     {0x1.47a3ed0577911p-1, 0x1.83a8856c85537p+0, 0x1.39e5c14da52a5p+1, 0x1.bfc9ae6add81fp+1,
      0x1.2d97dc55823d2p+2, 0x1.8b5804e3ab215p+2, 0x1.00409131178cfp+3, 0x1.4b957f28652b2p+3,
      0x1.ae75fe2033166p+3, 0x1.18feb4427a6d2p+4, 0x1.715bd073e5c37p+4, 0x1.e98e772901628p+4,
      0x1.485c3dd56b808p+5, 0x1.c1f2badbd31ccp+5, 0x1.429a6ab121186p+6, 0x1.07c840d93a714p+7}},
    {5.3,
     24,
     {0x1.fb90f463fe63fp-3,  0x1.5105748f88bbbp+0,  0x1.a45add29c5623p+1,  0x1.8ef9185affc36p+2,
      0x1.49a0546b0a6f3p+3,  0x1.f608d8bae84e5p+3,  0x1.6b27724cbcbadp+4,  0x1.fc21615079bcfp+4,
      0x1.5bd710827bebfp+5,  0x1.d59cff02a4bb6p+5,  0x1.3a3b3bc2f2c27p+6,  0x1.a23fd822b1966p+6,
      0x1.157009fd8c7bp+7,   0x1.6f5771b50b718p+7,  0x1.e5cf15eec330fp+7,  0x1.4106223ab59bdp+8,
      0x1.a82146b65c036p+8,  0x1.182dd5468c57ep+9,  0x1.7257ed4ed5a89p+9,  0x1.ea2132b05eb02p+9,
      0x1.4533e228d843dp+10, 0x1.b1f95681e4486p+10, 0x1.251e4008dd62fp+11, 0x1.98a062d95fdf1p+11},
     {0x1.4642c631b6cfap-1, 0x1.81f976e75e73bp+0, 0x1.3874a0d7c36d1p+1, 0x1.bd8efda7673a2p+1,
      0x1.2bed5b7bd66b7p+2, 0x1.88ddd80b012a5p+2, 0x1.fcc8cfabb5862p+2, 0x1.48baa696fda21p+3,
      0x1.a9e9007429cbbp+3, 0x1.15244dec2349dp+4, 0x1.6a4386491ed22p+4, 0x1.db2f15e1ca115p+4,
      0x1.3868e025f68fdp+5, 0x1.9b6f14fb7618ep+5, 0x1.0f32749e041f8p+6, 0x1.65ca8463c58abp+6,
      0x1.d86dcf8e49d1fp+6, 0x1.3850d917efcecp+7, 0x1.9df90335beb7ep+7, 0x1.13b44589d67c2p+8,
      0x1.72ccbca0436bep+8, 0x1.fca6249a4524fp+8, 0x1.6cc2ce8b5fa2p+9,  0x1.2a29d873a43f7p+10}},
}};

}  // namespace trilemma::batch
