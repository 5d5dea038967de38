#include "properties/provers/box/box_prover.hpp"

#include <algorithm>
#include <deque>

#include "certificates/rules/box/box.hpp"
#include "core/runtime/parallel.hpp"
#include "properties/provers/box/centre_instance.hpp"
#include "properties/provers/region/case_rules.hpp"

namespace trilemma::proof {
namespace {

/// Boxes are evaluated in batches of a fixed size, so that the result does not depend on the thread
/// count.
constexpr std::size_t batch_size = 256;
/// About 300 MB.
constexpr std::size_t max_boxes = 3'000'000;
constexpr std::size_t max_cases = 20'000;
/// All shards take the same initial steps, until there are this many boxes per shard.
constexpr std::size_t boxes_per_shard = 32;
constexpr std::size_t max_candidate_instances = 8;
constexpr double min_side_width = 0x1p-44;
/// An axis with a nonzero slope is bisected before it is this many times wider than the preferred
/// axis.
constexpr double max_aspect_ratio = 0x1p10;
/// An unbounded slope usually comes from a face of the unit cube, such as a mass of 0. A side that
/// touches a face then counts as this many times wider.
constexpr double face_width_factor = 8;

/// Returns the axis that contributes most to the width of the last, decisive undecided sign.
std::optional<std::size_t> choose_bisection_axis(const Box& box,
                                                 const std::vector<Jet>& undecided_signs) {
  const auto get_width = [&](std::size_t axis) { return box.sides[axis].hi - box.sides[axis].lo; };
  const auto get_face_weight = [&](std::size_t axis) {
    const bool touches_face = box.sides[axis].lo == 0 || box.sides[axis].hi == 1;
    return get_width(axis) * (touches_face ? face_width_factor : 1);
  };
  std::optional<std::size_t> widest;
  std::optional<std::size_t> widest_at_face;
  std::optional<std::size_t> best;
  std::pair<double, double> max_weight{0, 0};
  for (std::size_t axis = 0; axis < box.sides.size(); ++axis) {
    const auto depends_on_axis = [axis](const Jet& undecided_sign) {
      return !undecided_sign.slopes[axis].is_zero();
    };
    if (get_width(axis) <= min_side_width || std::ranges::none_of(undecided_signs, depends_on_axis))
      continue;
    if (!widest || get_width(axis) > get_width(*widest)) widest = axis;
    if (!widest_at_face || get_face_weight(axis) > get_face_weight(*widest_at_face))
      widest_at_face = axis;
    const std::pair weight{undecided_signs.back().slopes[axis].get_magnitude(), get_width(axis)};
    if (weight > max_weight) best = axis;
    max_weight = std::max(max_weight, weight);
  }
  // Bisecting a single axis may never bound an unbounded slope.
  if (!widest || std::isinf(max_weight.first)) return widest_at_face;
  return get_width(*widest) > max_aspect_ratio * get_width(*best) ? widest : best;
}

class BoxProver {
 public:
  BoxProver(const Obligations& obligations, const ProofTask& task, Budget& budget)
      : obligations_(obligations), claim_(obligations.get_claim()), task_(task), budget_(budget) {}

  BoxProof search_boxes() && {
    BoxProof proof;
    build_cases(proof.tree, task_.region);
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      nodes_.emplace_back();
      queue_.push_back({i, i, cases_[i].chart.get_unit_box()});
    }
    try {
      // One unsplittable box rules out a proof, so stop and report it as a candidate instance.
      while (!queue_.empty() && unsplittable_.empty() && nodes_.size() < max_boxes) {
        run_batch();
        if (!is_partitioned_ && queue_.size() >= boxes_per_shard * task_.shard.count)
          select_shard_boxes();
      }
    } catch (const OutOfBudget&) {
      // The boxes closed so far remain valid.
    }
    for (std::size_t i = 0; i < cases_.size(); ++i) write_steps(i, cases_[i].leaf->boxes);
    proof.is_complete = queue_.empty() && unsplittable_.empty();
    proof.has_unsplittable_box = !unsplittable_.empty();
    std::ranges::stable_sort(queue_, {}, &PendingBox::margin);
    unsplittable_.insert(unsplittable_.end(), queue_.begin(), queue_.end());
    for (std::size_t i = 0; i < std::min(unsplittable_.size(), max_candidate_instances); ++i) {
      const Case& box_case = cases_[unsplittable_[i].case_index];
      if (auto instance =
              make_centre_instance(claim_, box_case.region, box_case.chart, unsplittable_[i].box))
        proof.candidate_instances.push_back(std::move(*instance));
    }
    return proof;
  }

 private:
  struct Case {
    Case(const Obligations& obligations, Region case_region, Tree* leaf)
        : region(std::move(case_region)), chart(obligations, region), leaf(leaf) {}
    Region region;
    BoxParametrisation chart;
    Tree* leaf;
  };
  struct Node {
    char step = open_box;
    std::size_t first_half = 0;
  };
  struct PendingBox {
    std::size_t case_index = 0;
    std::size_t node = 0;
    Box box;
    /// The value of the decisive undecided sign at the centre of this box or of its parent.
    double margin = 0;
  };
  struct BoxResult {
    char step = open_box;
    double margin = 0;
    std::int64_t steps = 0;
  };

  void build_cases(Tree& tree, const Region& region) {
    const auto variable = find_next_discrete_variable(region);
    if (region.states > 0 && !variable) {
      if (cases_.size() == max_cases)
        throw UnsupportedClaim("the box proof needs more than " + std::to_string(max_cases) +
                               " cases");
      tree.rule = Tree::Rule::boxes;
      cases_.emplace_back(obligations_, region, &tree);
      return;
    }
    Division division = region.states == 0
                            ? apply_rule(claim_, task_.scope, region, {Tree::Rule::states}, budget_)
                            : divide_by_variable(claim_, task_.scope, region, *variable, budget_);
    tree = std::move(division.tree);
    for (std::size_t i = 0; i < division.subregions.size(); ++i)
      build_cases(tree.children[i], division.subregions[i]);
  }

  /// The boxes of other shards remain open.
  void select_shard_boxes() {
    std::deque<PendingBox> shard_boxes;
    for (std::size_t i = 0; i < queue_.size(); ++i) {
      if (task_.shard.owns_case(i)) shard_boxes.push_back(std::move(queue_[i]));
    }
    queue_ = std::move(shard_boxes);
    is_partitioned_ = true;
  }

  [[nodiscard]] std::optional<std::size_t> find_next_discrete_variable(const Region& region) const {
    for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
      const Variable& variable = claim_.variables[i];
      if (is_universal(variable) && variable.kind != Kind::real && variable.kind != Kind::reward &&
          !region.cases.contains(i))
        return i;
    }
    return std::nullopt;
  }

  [[nodiscard]] BoxResult evaluate_box(const PendingBox& pending_box) const {
    Budget box_budget = budget_;
    const BoxOutcome outcome =
        cases_[pending_box.case_index].chart.try_box(pending_box.box, box_budget, BoxForm::taylor);
    const std::int64_t steps = box_budget.get_charged_steps() - budget_.get_charged_steps();
    if (outcome.holds) return {closed_box, 0, steps};
    if (outcome.undecided_signs.empty()) return {open_box, 0, steps};
    const Jet& decisive = outcome.undecided_signs.back();
    const bool fails = outcome.undecided_signs.size() == 1 && decisive.value.hi < 0;
    const auto axis =
        fails ? std::nullopt : choose_bisection_axis(pending_box.box, outcome.undecided_signs);
    return {axis ? static_cast<char>('a' + *axis) : open_box, decisive.centre.hi, steps};
  }

  void run_batch() {
    std::vector<BoxResult> results(std::min(queue_.size(), batch_size));
    for_each_index(results.size(), [&](std::size_t i) { results[i] = evaluate_box(queue_[i]); });
    for (const BoxResult& result : results) {
      budget_.charge_steps(static_cast<double>(result.steps));
      PendingBox pending_box = std::move(queue_.front());
      queue_.pop_front();
      nodes_[pending_box.node] = {result.step, nodes_.size()};
      if (result.step == open_box) {
        unsplittable_.push_back(std::move(pending_box));
      } else if (result.step != closed_box) {
        for (Box& half : pending_box.box.bisect_axis(static_cast<std::size_t>(result.step - 'a'))) {
          queue_.push_back({pending_box.case_index, nodes_.size(), std::move(half), result.margin});
          nodes_.emplace_back();
        }
      }
    }
  }

  void write_steps(std::size_t node, std::string& steps) const {
    steps += nodes_[node].step;
    if (steps.back() == open_box || steps.back() == closed_box) return;
    write_steps(nodes_[node].first_half, steps);
    write_steps(nodes_[node].first_half + 1, steps);
  }

  const Obligations& obligations_;
  const Claim& claim_;
  const ProofTask& task_;
  Budget& budget_;
  /// Each chart refers to its region, so cases never move.
  std::deque<Case> cases_;
  std::vector<Node> nodes_;
  std::deque<PendingBox> queue_;
  std::vector<PendingBox> unsplittable_;
  bool is_partitioned_ = false;
};

}  // namespace

const Variable* find_unbounded_variable(const Claim& claim) {
  for (const Variable& variable : claim.variables) {
    if ((variable.kind == Kind::real || variable.kind == Kind::reward) && is_universal(variable) &&
        !(variable.lower && variable.upper) && is_used_in_conclusion(claim, variable))
      return &variable;
  }
  return nullptr;
}

BoxProof find_box_proof(const Obligations& obligations, const ProofTask& task, Budget& budget) {
  if (const Variable* variable = find_unbounded_variable(obligations.get_claim()))
    throw UnsupportedClaim(variable->name + " is unbounded");
  return BoxProver(obligations, task, budget).search_boxes();
}

}  // namespace trilemma::proof
