#include "core/exact/real.hpp"

#include <cmath>
#include <stdexcept>

#include "core/exact/numeric_environment.hpp"
#include "core/exact/real_representation.hpp"

namespace trilemma {
namespace {

using Representation = Real::Representation;
using Status = Representation::Status;

Real make_special_value(Status status) {
  auto value = std::make_shared<Representation>();
  value->enclosure = Interval::from_bounds(-HUGE_VAL, HUGE_VAL);
  value->status = status;
  return Real(std::move(value));
}

Real make_integer(long value) {
  const NumericEnvironment environment;
  return make_exact_real(value, {});
}

Real make_small_integer(long value) {
  thread_local const std::array<Real, 3> cached_integers{make_integer(0), make_integer(1),
                                                         make_integer(2)};
  return value >= 0 && value <= 2 ? cached_integers.at(value) : make_integer(value);
}

}  // namespace

Real make_exact_real(Rational value, Bits bits) {
  auto result = std::make_shared<Representation>();
  result->enclosure = Interval(value.backend().data(), bits);
  result->integer = is_integer(value);
  result->exact_form.emplace(std::move(value));
  return Real(std::move(result));
}

const LogSum* get_log_sum(const Real& x) {
  const Representation& internal = x.get_representation();
  return internal.exact_form && !internal.exponential ? &*internal.exact_form : nullptr;
}

const Rational* get_rational(const Real& x) {
  const LogSum* sum = get_log_sum(x);
  return sum != nullptr && sum->is_rational() ? &sum->get_constant() : nullptr;
}

const Expansion* find_expansion(const Real& x) { return x.get_representation().expansion.get(); }

std::optional<LogSum> get_exact_logarithm(const Real& x) {
  if (x.get_representation().exponential) return x.get_representation().exact_form;
  const Rational* value = get_rational(x);
  if (value == nullptr || *value <= 0) return std::nullopt;
  return LogSum::from_logarithm(*value);
}

Real::Real(std::shared_ptr<const Representation> representation)
    : representation_(std::move(representation)) {}

Real::Real(long value) : Real(make_small_integer(value)) {}
Real::Real(mpq_srcptr value, Bits bits) : Real(make_exact_real(Rational(value), bits)) {}

Real::Real(Interval enclosure) {
  auto value = std::make_shared<Representation>();
  value->enclosure = std::move(enclosure);
  representation_ = std::move(value);
}

Real Real::from_decimal(std::string_view text, Bits bits) {
  const NumericEnvironment environment;
  return make_exact_real(parse_decimal(text), bits);
}

Real Real::make_unbounded_integer(int symbol, const Real& lower_bound) {
  const double from = lower_bound.get_enclosure().lo_double();
  if (!(from >= 1)) throw std::domain_error("an unbounded integer needs a lower bound >= 1");
  auto value = std::make_shared<Representation>();
  value->enclosure = max(lower_bound.get_enclosure(), Interval::from_bounds(1, INFINITY));
  value->integer = true;
  value->growth =
      std::make_unique<Growth>(Growth{Interval(1, lower_bound.get_bits()), {{symbol, {1, from}}}});
  if (lower_bound.get_bits() >= min_symbolic_bits) {
    value->expansion = std::make_shared<Expansion>(Expansion{
        {{-1, {{{symbol, 0, from}, -1}}}, Real(1).with_precision(lower_bound.get_bits())}});
  }
  return Real(std::move(value));
}

Real Real::make_infinity() { return make_special_value(Status::infinity); }
Real Real::make_undefined() { return make_special_value(Status::undefined); }
Real Real::make_indeterminate() { return make_special_value(Status::indeterminate); }

bool Real::has_value() const { return representation_->status == Status::number; }
bool Real::is_undefined() const { return representation_->status == Status::undefined; }
bool Real::is_infinity() const { return representation_->status == Status::infinity; }
bool Real::is_exact() const { return representation_->exact_form.has_value(); }
bool Real::is_integer() const { return representation_->integer; }
const Interval& Real::get_enclosure() const { return representation_->enclosure; }
bool Real::is_zero() const {
  return get_enclosure().is_nonnegative() && get_enclosure().is_nonpositive();
}

mpq_srcptr Real::get_mpq() const {
  const Rational* value = get_rational(*this);
  return value != nullptr ? value->backend().data() : nullptr;
}

std::optional<long> Real::to_long() const {
  const mpq_srcptr value = get_mpq();
  if (value == nullptr || !is_integer() || mpz_fits_slong_p(mpq_numref(value)) == 0) {
    return std::nullopt;
  }
  return mpz_get_si(mpq_numref(value));
}

Real Real::with_precision(Bits requested) const {
  if (!is_exact() || get_bits() >= requested) return *this;
  auto value = std::make_shared<Representation>();
  value->exact_form = representation_->exact_form;
  value->exponential = representation_->exponential;
  value->integer = representation_->integer;
  value->enclosure = value->exact_form->get_enclosure(requested);
  if (value->exponential) value->enclosure = exp(value->enclosure);
  return Real(std::move(value));
}

Real Real::intersect_with(const Interval& bounds) const {
  if (!has_value() || is_exact() || representation_->germ || bounds.contains(get_enclosure()))
    return *this;
  auto value = std::make_shared<Representation>();
  value->enclosure = intersect(get_enclosure(), bounds);
  value->expansion = representation_->expansion;
  value->origin = representation_->origin;
  return Real(std::move(value));
}

std::optional<Real> propagate_missing_value(const Real& x, const Real& y) {
  if (x.has_value() && y.has_value()) return std::nullopt;
  const bool is_certainly_undefined =
      x.is_undefined() || y.is_undefined() || x.is_infinity() || y.is_infinity();
  return is_certainly_undefined ? Real::make_undefined() : Real::make_indeterminate();
}

}  // namespace trilemma
