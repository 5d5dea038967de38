#include "core/exact/numeric_environment.hpp"

#include <mpfr.h>

#include <cfenv>
#include <clocale>

namespace trilemma {
namespace {

struct HostState {
  std::fenv_t floating_point;
  mpfr_exp_t min_exponent;
  mpfr_exp_t max_exponent;
  mpfr_flags_t mpfr_flags;
  locale_t locale;
};

thread_local bool is_active = false;
/// Valid while `is_active`.
thread_local HostState host_state;

void install_library_state() {
  std::fegetenv(&host_state.floating_point);
  // The default environment covers the whole control register, so this also clears flush-to-zero
  // and denormals-are-zero (MXCSR on x86-64, FPCR on AArch64) and resets the x87 precision.
  std::fesetenv(FE_DFL_ENV);
  host_state.min_exponent = mpfr_get_emin();
  host_state.max_exponent = mpfr_get_emax();
  host_state.mpfr_flags = mpfr_flags_save();
  mpfr_set_emin(MPFR_EMIN_DEFAULT);
  mpfr_set_emax(MPFR_EMAX_DEFAULT);
  mpfr_clear_flags();
  // strtod, <cctype>, mpfr_snprintf and the JSON library all read the thread's locale.
  static const auto c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  host_state.locale = uselocale(c_locale);
  is_active = true;
}

void restore_host_state() {
  is_active = false;
  uselocale(host_state.locale);
  mpfr_set_emin(host_state.min_exponent);
  mpfr_set_emax(host_state.max_exponent);
  mpfr_flags_restore(host_state.mpfr_flags, MPFR_FLAGS_ALL);
  std::fesetenv(&host_state.floating_point);
}

}  // namespace

NumericEnvironment::NumericEnvironment() : was_active_(is_active) {
  if (!was_active_) install_library_state();
}

NumericEnvironment::~NumericEnvironment() {
  if (!was_active_) restore_host_state();
}

NumericEnvironment::Suspension::Suspension() : was_active_(is_active) {
  if (was_active_) restore_host_state();
}

NumericEnvironment::Suspension::~Suspension() {
  if (was_active_) install_library_state();
}

}  // namespace trilemma
