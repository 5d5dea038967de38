#include "certificates/coq/accumulation.hpp"

namespace trilemma::coq {
namespace {

class MixtureWriter {
 public:
  MixtureWriter(const Claim& claim, const Node& loop, Translator& translator)
      : claim_(claim), slot_(loop.slot), translator_(translator) {}

  CoqTerm write_summand(NodeId id) {
    const Node& node = claim_.graph[id];
    if (is_fixed(id)) return make_application("fixed_mixes", {translator_.write_as_function(id)});
    if (node.op == Op::variable && node.slot == slot_) return {"masses_mix"};
    if (node.op == Op::add)
      return make_application("add_mixes",
                              {write_summand(node.args[0]), write_summand(node.args[1])});
    if (node.op == Op::multiply && is_coefficient(node.args[0])) {
      return make_application("left_multiple_mixes",
                              {write_coefficient(node.args[0]), write_summand(node.args[1])});
    }
    if (is_one_of(node.op, {Op::multiply, Op::divide}) && is_coefficient(node.args[1])) {
      return make_application(node.op == Op::divide ? "quotient_mixes" : "right_multiple_mixes",
                              {write_coefficient(node.args[1]), write_summand(node.args[0])});
    }
    return make_application("batch_mixes", {write_batch(id)});
  }

 private:
  [[nodiscard]] bool is_fixed(NodeId id) const {
    return !claim_.graph[id].depends_on(slot_) && !claim_.graph[id].depends_on(slot_ + 1);
  }

  [[nodiscard]] bool is_coefficient(NodeId id) const {
    return claim_.graph[id].type == Type::number || claim_.graph[id].op == Op::constant;
  }

  /// Whether `node` is c - a / (v + b), where only v depends on the round.
  [[nodiscard]] bool is_complement(const Node& node) const {
    if (node.op != Op::subtract || !is_fixed(node.args[0])) return false;
    const Node& quotient = claim_.graph[node.args[1]];
    if (quotient.op != Op::divide || !is_fixed(quotient.args[0])) return false;
    const Node& sum = claim_.graph[quotient.args[1]];
    return sum.op == Op::add && is_fixed(sum.args[1]);
  }

  CoqTerm write_coefficient(NodeId id) {
    const Node& node = claim_.graph[id];
    if (node.op == Op::constant) return write_coefficient(node.args[0]);
    if (is_fixed(id)) return make_application("fixed_grows", {translator_.write_term(id)});
    if (node.op == Op::variable) return {"round_grows"};
    if (is_complement(node)) {
      const Node& quotient = claim_.graph[node.args[1]];
      const Node& sum = claim_.graph[quotient.args[1]];
      return make_application(
          "Complements.complement_grows",
          {translator_.write_term(node.args[0]), translator_.write_term(quotient.args[0]),
           write_coefficient(sum.args[0]), translator_.write_term(sum.args[1])});
    }
    if (!is_one_of(node.op, {Op::add, Op::multiply, Op::divide})) {
      throw NotExportable(
          "the theory has the accumulation rule only for coefficients with no subtraction other "
          "than c - a / (t + b)");
    }
    return make_application(get_definition_name(claim_, node) + "_grows",
                            {write_coefficient(node.args[0]), write_coefficient(node.args[1])});
  }

  CoqTerm write_batch(NodeId id) {
    const Node& node = claim_.graph[id];
    if (node.op == Op::variable && node.slot == slot_) return {"masses_yield"};
    if (node.op != Op::curate || is_infinite(claim_, node.args[2]) || !is_fixed(node.args[1]) ||
        !is_fixed(node.args[2])) {
      throw NotExportable(
          "the theory has the accumulation rule only for sums of multiples of the loop's "
          "distribution, of fixed functions, and of curate with finite pools");
    }
    return make_application("curate_yields", {write_batch(get_coq_operands(claim_, node)[0]),
                                              translator_.write_term(node.args[1]),
                                              translator_.write_term(node.args[2])});
  }

  const Claim& claim_;
  Slot slot_;
  Translator& translator_;
};

}  // namespace

CoqTerm write_mixture(const Claim& claim, const Node& loop, Translator& translator) {
  return MixtureWriter(claim, loop, translator).write_summand(get_coq_operands(claim, loop)[1]);
}

}  // namespace trilemma::coq
