#pragma once

// A Budget is not trusted: it only throws OutOfBudget, which the checker never catches.
#include "core/resources/budget.hpp"  // IWYU pragma: export
