#include "core/fast/stored_values.hpp"

#include <cmath>
#include <numbers>

#include "core/exact/numeric_environment.hpp"

namespace trilemma {
namespace {

class StoredDoubles final : public Enclosures::Source {
 public:
  StoredDoubles(ScaledDoubles values, double error) : values_(std::move(values)), error_(error) {}

  [[nodiscard]] std::size_t size() const override { return values_.mantissas.size(); }
  [[nodiscard]] Interval at(std::size_t state) const override {
    const NumericEnvironment environment;
    Ball value(values_.mantissas[state]);
    // exp(e) - 1 <= 1.005 e for e <= 2^-8.
    Magnitude relative;
    mag_set_d(relative, 1.006 * error_);
    mag_mul(value.rad(), Magnitude::from_upper_bound(value), relative);
    arb_mul_2exp_si(value, value, get_exponent(state));
    return value.to_interval({64});
  }
  [[nodiscard]] double get_approximate_log(std::size_t state) const override {
    const NumericEnvironment environment;
    return std::log(values_.mantissas[state]) +
           static_cast<double>(get_exponent(state)) * std::numbers::ln2;
  }

 private:
  [[nodiscard]] std::int64_t get_exponent(std::size_t state) const {
    return values_.exponents.empty() ? 0 : values_.exponents[state];
  }

  ScaledDoubles values_;
  double error_;
};

class StoredBalls final : public Enclosures::Source {
 public:
  StoredBalls(Balls values, Bits bits) : values_(std::move(values)), bits_(bits) {}

  [[nodiscard]] std::size_t size() const override { return values_.size(); }
  [[nodiscard]] Interval at(std::size_t state) const override {
    const NumericEnvironment environment;
    return values_[state].to_interval(bits_);
  }
  [[nodiscard]] double get_approximate_log(std::size_t state) const override {
    const NumericEnvironment environment;
    return values_[state].get_approximate_log();
  }

 private:
  Balls values_;
  Bits bits_;
};

}  // namespace

Enclosures make_enclosures(ScaledDoubles values, double error) {
  return Enclosures(std::make_shared<StoredDoubles>(std::move(values), error));
}

Enclosures make_enclosures(Balls values, Bits bits) {
  return Enclosures(std::make_shared<StoredBalls>(std::move(values), bits));
}

double get_max_error(Bits bits) {
  // A tenth of the width is left for rounding the endpoints to decimals.
  return 0.44 * std::ldexp(1, -static_cast<int>(std::max(bits.count, 8L)));
}

}  // namespace trilemma
