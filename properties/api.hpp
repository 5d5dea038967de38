#pragma once

/// The public interface, documented in docs/guide/api.md. It omits the headers of this directory
/// that include RapidCheck or GoogleTest: generators.hpp, float_curation.hpp and gtest.hpp.

#include "certificates/check/checker.hpp"
#include "core/fast/trajectory.hpp"
#include "core/fast/weights.hpp"
#include "core/game/read_game.hpp"
#include "core/language/input_error.hpp"
#include "properties/check/check_claims.hpp"
#include "properties/game_limit.hpp"
#include "properties/libraries/loader.hpp"
