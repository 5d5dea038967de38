#include "properties/search/strategy_candidates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "certificates/check/witness_formula.hpp"
#include "core/exact/instance.hpp"

namespace trilemma::search {
namespace {

/// Only the first entries of a function are moved.
constexpr std::size_t max_moved_entry_count = 3;
/// An affine term is shallow, and a deeper one may be expensive to evaluate.
constexpr int max_singular_depth = 5;
/// The number of bases whose variables are moved before any secondary move is tried.
constexpr std::size_t first_base_count = 3;

/// A new formula for one variable.
struct WitnessMove {
  /// The position of the variable in the witness.
  std::size_t position = 0;
  WitnessValue value;
  bool uses_index = false;
  /// Primary moves are tried first, and in pairs.
  bool is_primary = true;
  /// The number of earlier moves of the same variable and priority.
  std::ptrdiff_t rank = 0;
};

std::string format_offset(const std::string& anchor, char sign, const std::string& offset) {
  if (anchor == "0") return sign == '+' ? offset : "-" + offset;
  return fmt::format("{} {} {}", anchor, sign, offset);
}

/// The moves of the variables of one base.
class MoveGenerator {
 public:
  MoveGenerator(const StrategyTask& task, LeafEvaluator& outer, const Witness& base)
      : task_(task), outer_(outer), base_(base), index_(task.index) {}

  std::vector<WitnessMove> generate_moves() && {
    for (const std::size_t variable_index : task_.list_later_universals()) {
      variable_ = &task_.claim.variables[variable_index];
      if (!variable_->large && task_.is_relevant(variable_index)) add_variable_moves();
      ++position_;
    }
    // Each variable gets its first moves before any gets more.
    std::ranges::stable_sort(moves_, {}, &WitnessMove::rank);
    return std::move(moves_);
  }

 private:
  void add_variable_moves() {
    for (const Variable* earlier : list_earlier_variables()) {
      if (earlier->existential) add_formula(earlier->name, false);
    }
    switch (variable_->kind) {
      case Kind::real: return add_real_moves();
      case Kind::pool:
      case Kind::integer: return add_integer_moves();
      case Kind::reward: return add_reward_moves();
      case Kind::dist: return add_distribution_moves();
      case Kind::state:
      case Kind::subset: break;
    }
  }

  /// The variables of the same type that the formula of the current one may name.
  [[nodiscard]] std::vector<const Variable*> list_earlier_variables() const {
    std::vector<const Variable*> variables;
    for (const Variable* earlier = task_.claim.variables.data(); earlier != variable_; ++earlier) {
      if (!earlier->pinned && get_type(earlier->kind) == get_type(variable_->kind))
        variables.push_back(earlier);
    }
    return variables;
  }

  /// The exact numbers with which the claim compares the current variable, and 0.
  [[nodiscard]] std::set<std::string> list_constant_anchors() const {
    std::set<std::string> anchors{"0"};
    for (const Threshold& threshold : list_thresholds(task_, *variable_)) {
      if (!outer_.is_outer_node(threshold.node)) continue;
      const Real& value = outer_.get_interpreter().evaluate_number(threshold.node);
      if (value.is_exact()) anchors.insert(value.to_literal());
    }
    return anchors;
  }

  /// The roots of the affine terms in the current variable at which an operation is singular.
  [[nodiscard]] std::set<std::string> list_singular_points() const {
    const Graph& graph = task_.claim.graph;
    Interpreter& interpreter = outer_.get_interpreter();
    std::set<std::string> points;
    for (const Node& node : graph.nodes) {
      if (node.type != Type::number ||
          !is_one_of(node.op, {Op::abs, Op::sqrt, Op::log, Op::power, Op::divide}))
        continue;
      const NodeId operand = node.args[node.op == Op::divide ? 1 : 0];
      if (graph[operand].depth > max_singular_depth ||
          graph[operand].free_slots != std::vector{variable_->slot})
        continue;
      const auto evaluate_at = [&](const Real& point) {
        interpreter.bind_slot(variable_->slot, point);
        return interpreter.evaluate_number(operand);
      };
      const Real intercept = evaluate_at(0);
      const Real root = intercept / (intercept - evaluate_at(1));
      if (root.is_exact() && evaluate_at(root).is_zero()) points.insert(root.to_literal());
    }
    return points;
  }

  /// Each with whether it is primary.
  [[nodiscard]] std::vector<std::pair<std::string, bool>> list_small_offsets() const {
    return {{"1/" + index_, true},
            {fmt::format("exp(-{})", index_), false},
            {fmt::format("1/{}^2", index_), false}};
  }

  void add_value(WitnessValue value, bool uses_index, bool is_primary) {
    // The other variables stay fixed as a large pool grows.
    if (uses_index && (index_.empty() || task_.claim.assumes_large_pools())) return;
    const auto rank = std::ranges::count_if(moves_, [&](const WitnessMove& move) {
      return move.position == position_ && move.is_primary == is_primary;
    });
    moves_.push_back({position_, std::move(value), uses_index, is_primary, rank});
  }

  void add_formula(const std::string& formula, bool uses_index, bool is_primary = true) {
    add_value({variable_->name, {formula}}, uses_index, is_primary);
  }

  void add_curve(std::vector<std::string> entries, bool is_primary = true) {
    add_value({variable_->name, std::move(entries), true, base_[position_].member_count}, true,
              is_primary);
  }

  void add_integer_moves() {
    add_formula(index_, true);
    if (variable_->kind == Kind::integer) add_formula("-" + index_, true);
    for (const char* pattern : {"{}^2", "2 * {}", "2 * {} + 1"})
      add_formula(fmt::format(fmt::runtime(pattern), index_), true, false);
    for (const Variable* earlier : list_earlier_variables()) {
      for (const char* pattern : {"{} + 1", "{} - 1", "2 * {}", "ceil(abs({})) + 2"})
        add_formula(fmt::format(fmt::runtime(pattern), earlier->name), false, false);
    }
  }

  void add_real_moves() {
    add_formula(index_, true);
    add_formula("-" + index_, true);
    for (const char* pattern : {"{}^2", "exp({})", "-exp({})", "log({})"})
      add_formula(fmt::format(fmt::runtime(pattern), index_), true, false);
    const std::set<std::string> constants = list_constant_anchors();
    std::set<std::string> anchors = list_singular_points();
    anchors.insert(constants.begin(), constants.end());
    for (const Variable* earlier : list_earlier_variables()) {
      anchors.insert(earlier->name);
      if (!earlier->existential) continue;
      for (const char* pattern : {"{} + 1", "{} - 1", "{} / 2", "2 * {}", "-{}", "abs({}) + 2",
                                  "1 / (2 * {})", "exp(abs({}) + 2)"})
        add_formula(fmt::format(fmt::runtime(pattern), earlier->name), false, false);
      for (const std::string& constant : constants)
        add_formula(fmt::format("({} + {}) / 2", earlier->name, constant), false, false);
    }
    for (const auto& [offset, is_primary] : list_small_offsets()) {
      for (const char sign : {'+', '-'}) {
        for (const std::string& anchor : anchors)
          add_formula(format_offset(anchor, sign, offset), true, is_primary);
        add_formula(format_offset(base_[position_].entries[0], sign, offset), true, false);
      }
    }
  }

  /// The constant values of the current variable and of the earlier ones of its kind.
  [[nodiscard]] std::set<std::vector<std::string>> list_centres() const {
    std::set<std::vector<std::string>> centres{base_[position_].entries};
    for (const Variable* earlier : list_earlier_variables()) {
      for (const Witness* witness : {&task_.instance.witness, &base_}) {
        const auto value = std::ranges::find(*witness, earlier->name, &WitnessValue::name);
        if (value != witness->end() && earlier->kind == variable_->kind &&
            value->entries.size() == base_[position_].entries.size())
          centres.insert(value->entries);
      }
    }
    return centres;
  }

  void add_reward_moves() {
    const std::vector<std::string>& entries = base_[position_].entries;
    const std::size_t moved_count = std::min(entries.size(), max_moved_entry_count);
    for (std::size_t x = 0; x < moved_count; ++x) {
      const auto add_entry = [&](std::vector<std::string> centre, std::string entry,
                                 bool is_primary) {
        centre[x] = std::move(entry);
        add_curve(std::move(centre), is_primary);
      };
      for (const std::vector<std::string>& centre : list_centres())
        for (const char sign : {'+', '-'})
          add_entry(centre, format_offset(centre[x], sign, "1/" + index_), centre != entries);
      for (const std::string& anchor : list_constant_anchors()) {
        const std::vector<std::string> constant(entries.size(), anchor);
        for (const char sign : {'+', '-'}) {
          add_entry(constant, format_offset(anchor, sign, "1/" + index_), sign == '+');
          add_entry(constant, format_offset(anchor, sign, index_), sign == '+');
          add_entry(entries, format_offset(anchor, sign, "1/" + index_), false);
        }
      }
      add_entry(entries, index_, false);
      add_entry(entries, fmt::format("log({})", index_), false);
    }
    add_curve(std::vector(entries.size(), index_), false);
    add_curve(std::vector(entries.size(), "-" + index_), false);
    for (const Variable* earlier : list_earlier_variables()) {
      if (earlier->existential) add_formula(earlier->name + " + 1", false, false);
    }
  }

  /// The masses of `x` and `y` together. Both must be constants.
  [[nodiscard]] std::string add_masses(const std::string& x, const std::string& y) const {
    const Real total = std::get<Real>(read_constant({"mass", x + " + " + y}, Type::number, 1, {},
                                                    outer_.get_interpreter().get_budget()));
    return total.is_exact() ? total.to_literal() : x + " + " + y;
  }

  /// Transfers a small mass to state x: after it has lost all of its own, or in addition to that.
  void add_distribution_moves() {
    const std::vector<std::string>& entries = base_[position_].entries;
    const std::size_t member_size = count_member_entries(task_.claim, *variable_, task_.instance);
    for (const auto& [offset, is_primary] : list_small_offsets()) {
      for (std::size_t x = 0; x < std::min(member_size, max_moved_entry_count); ++x) {
        const std::size_t y = (x + 1) % member_size;
        if (x == y) continue;
        std::vector<std::string> moved = entries;
        moved[x] = offset;
        moved[y] = format_offset(add_masses(entries[x], entries[y]), '-', offset);
        add_curve(moved, is_primary);
        for (std::vector<std::string> centre : list_centres()) {
          if (centre[y] == "0") continue;
          const bool is_near_copy = centre != entries;
          centre[x] = format_offset(centre[x], '+', offset);
          centre[y] = format_offset(centre[y], '-', offset);
          add_curve(std::move(centre), is_primary && is_near_copy);
        }
        std::vector<std::string> point_mass(entries.size(), "0");
        point_mass[x] = offset;
        for (const Variable* earlier : list_earlier_variables()) {
          if (earlier->kind != Kind::dist) continue;
          add_formula(fmt::format("(1 - {}) * {} + [{}]", offset, earlier->name,
                                  fmt::join(point_mass, ", ")),
                      true, false);
        }
      }
    }
  }

  const StrategyTask& task_;
  LeafEvaluator& outer_;
  const Witness& base_;
  const std::string& index_;
  const Variable* variable_ = nullptr;
  std::size_t position_ = 0;
  std::vector<WitnessMove> moves_;
};

class CandidateList {
 public:
  CandidateList(std::size_t max_count, bool uses_index)
      : max_count_(max_count), uses_index_(uses_index) {}

  void add_candidate(Witness base, const std::vector<const WitnessMove*>& moves) {
    if (is_full()) return;
    StrategyCandidate candidate{std::move(base), uses_index_};
    for (const WitnessMove* move : moves) {
      candidate.witness[move->position] = move->value;
      candidate.uses_index = candidate.uses_index || move->uses_index;
    }
    if (keys_.insert(make_witness_key(candidate.witness)).second)
      candidates_.push_back(std::move(candidate));
  }

  void add_single_moves(const Witness& base, const std::vector<WitnessMove>& moves,
                        bool is_primary) {
    for (const WitnessMove& move : moves) {
      if (move.is_primary == is_primary) add_candidate(base, {&move});
    }
  }

  void add_primary_pairs(const Witness& base, const std::vector<WitnessMove>& moves) {
    for (const WitnessMove& first : moves) {
      for (const WitnessMove& second : moves) {
        if (first.is_primary && second.is_primary && first.position < second.position)
          add_candidate(base, {&first, &second});
      }
    }
  }

  [[nodiscard]] bool is_full() const { return candidates_.size() >= max_count_; }
  [[nodiscard]] std::vector<StrategyCandidate> take_candidates() { return std::move(candidates_); }

 private:
  std::size_t max_count_;
  bool uses_index_;
  std::set<std::string> keys_;
  std::vector<StrategyCandidate> candidates_;
};

}  // namespace

std::vector<StrategyCandidate> generate_candidates(const StrategyTask& task, LeafEvaluator& outer,
                                                   std::vector<Witness> bases,
                                                   std::size_t max_count, Random random) {
  for (Witness& base : bases) {
    for (WitnessValue& value : base) {
      if (task.claim.find_variable(value.name)->large)
        value.entries = {task.index.empty() ? std::string(large_pool_threshold) : task.index};
    }
  }
  CandidateList list(max_count, task.claim.assumes_large_pools() && !task.index.empty());
  std::vector<std::vector<WitnessMove>> moves;
  const auto get_moves = [&](std::size_t i) -> const std::vector<WitnessMove>& {
    while (moves.size() <= i && !list.is_full())
      moves.push_back(MoveGenerator(task, outer, bases[moves.size()]).generate_moves());
    moves.resize(std::max(moves.size(), i + 1));
    return moves[i];
  };
  for (std::size_t i = 0; i < std::min(bases.size(), max_count / 6); ++i)
    list.add_candidate(bases[i], {});
  for (const std::size_t base_count : {std::min(bases.size(), first_base_count), bases.size()}) {
    for (const bool is_primary : {true, false}) {
      for (std::size_t i = 0; i < base_count; ++i)
        list.add_single_moves(bases[i], get_moves(i), is_primary);
    }
    for (std::size_t i = 0; i < std::min(base_count, first_base_count); ++i)
      list.add_primary_pairs(bases[i], get_moves(i));
  }
  for (std::size_t attempt = 0; attempt < max_count && !bases.empty() && !list.is_full();
       ++attempt) {
    const std::vector<WitnessMove>& base_moves = get_moves(attempt % bases.size());
    std::vector<const WitnessMove*> selected;
    for (std::size_t k = 0; k < 2 * bases[0].size() && !base_moves.empty(); ++k)
      selected.push_back(&base_moves[random.draw_index(static_cast<int>(base_moves.size()))]);
    list.add_candidate(bases[attempt % bases.size()], selected);
  }
  return list.take_candidates();
}

}  // namespace trilemma::search
