#pragma once

#include <memory>
#include <stdexcept>

#include "certificates/format/certificate.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

namespace trilemma {

/// Thrown with the reason why a certificate does not prove its finding.
class Rejected : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A certificate that the checker has accepted. Only verify() makes one, and the verdicts
/// `refuted`, `undefined` and `proved` cannot be built without one.
class Verified {
 public:
  [[nodiscard]] const Certificate& certificate() const { return certificate_; }
  /// The claim as the checker read it from the certificate.
  [[nodiscard]] const Claim& get_claim() const { return *claim_; }
  [[nodiscard]] Finding finding() const { return certificate_.finding; }

 private:
  Verified(Certificate certificate, std::shared_ptr<const Claim> claim)
      : certificate_(std::move(certificate)), claim_(std::move(claim)) {}
  friend Verified verify(const Certificate& certificate, Budget& budget);

  Certificate certificate_;
  std::shared_ptr<const Claim> claim_;
};

/// Throws Rejected, or OutOfBudget.
Verified verify(const Certificate& certificate, Budget& budget);

/// Returns an interpreter bound to the instance of `proof`, with its loop facts verified and added.
/// `claim` and `budget` must outlive it. Throws Rejected, or OutOfBudget.
Interpreter load_instance(const Claim& claim, const InstanceProof& proof, Budget& budget);

}  // namespace trilemma
