#pragma once

#include "core/game/pool_size.hpp"

namespace trilemma {

/// The pool sizes of one round: the Owner picks among K candidates, and then the Public among M.
struct Pools {
  PoolSize K;
  PoolSize M;
};

}  // namespace trilemma
