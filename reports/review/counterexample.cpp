#include "reports/review/counterexample.hpp"
#include "properties/results/strategy_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/input/text_input.hpp"
#include "properties/calculation/calculation.hpp"
#include "reports/review/statement.hpp"
#include "reports/typesetting/names.hpp"

namespace trilemma::reports {
namespace {

constexpr std::size_t max_explanation_line_length = 600;
/// Short equations share a line up to this width, in characters.
constexpr std::size_t max_shared_line_width = 56;

/// `value` may end in a tolerance, as in "0.7 +/- 1e-9".
Math typeset_relation(Typesetter& typesetter, const std::string& name, const char* relation,
                      const std::string& value) {
  constexpr std::string_view tolerance_sign = " +/- ";
  const std::size_t sign = value.find(tolerance_sign);
  return make_row({typesetter.typeset_text(name), make_symbol(relation),
                   typesetter.typeset_text(value.substr(0, sign)),
                   sign == std::string::npos
                       ? Math()
                       : make_row({make_symbol("±"), typesetter.typeset_text(value.substr(
                                                         sign + tolerance_sign.size()))})});
}

/// The values of the variables outside `unused_names`, as in "X = {1, 2}, p = (1/2, 1/2), and any K
/// ≥ 8".
RichText describe_witness(const Evidence& evidence, const NameSet& unused_names,
                          Typesetter& typesetter) {
  std::vector<RichText> values;
  const int state_count = evidence.verified.certificate().instance.states;
  if (evidence.verified.get_claim().uses_states) {
    std::vector<Math> states;
    for (int x = 1; x <= std::min(state_count, 4); ++x)
      states.push_back(typeset_number(std::to_string(x)));
    if (state_count > 4)
      states = {states[0], make_symbol("…"), typeset_number(std::to_string(state_count))};
    values.emplace_back(make_row(
        {make_variable("X"), make_symbol("="), make_brackets(join_math(states), "{", "}")}));
  }
  for (const auto& [name, value] : evidence.explanation.witness) {
    if (!unused_names.contains(name))
      values.emplace_back(typeset_relation(typesetter, name, "=", value));
  }
  for (const auto& [name, value] : evidence.explanation.unbounded) {
    if (!unused_names.contains(name))
      values.push_back("any " + RichText(typeset_relation(typesetter, name, "≥", value)));
  }
  return join_text(values, ", ");
}

Math typeset_chain(const std::vector<ChainTerm>& chain, Typesetter& typesetter) {
  constexpr std::array relation_symbols{"=", "≈", "≤", "∈"};
  std::vector<Math> parts;
  for (const auto& [relation, text] : chain) {
    if (!parts.empty())
      parts.push_back(make_symbol(relation_symbols.at(static_cast<std::size_t>(relation))));
    parts.push_back(typesetter.typeset_text(text));
    if (relation == ChainTerm::Relation::within)
      parts.back() = make_brackets(parts.back().parts.at(1), "[", "]");
  }
  return make_row(std::move(parts));
}

void append_calculation(const Calculation& calculation, Typesetter& typesetter,
                        std::vector<Block>& blocks) {
  std::size_t line_width = 0;
  for (const auto& [sentence, chain] : calculation) {
    if (!chain.empty()) {
      const Math math = typeset_chain(chain, typesetter);
      const std::size_t width = estimate_width(math);
      if (blocks.back().kind == Block::Kind::display &&
          line_width + width <= max_shared_line_width) {
        Math& line = blocks.back().content.parts.back().math;
        line = make_row({line, make_symbol(","), {Math::Kind::space}, math});
        line_width += width;
      } else {
        blocks.push_back({Block::Kind::display, math});
        line_width = width;
      }
    } else if (blocks.back().kind == Block::Kind::paragraph) {
      blocks.back().content += " " + typeset_sentence(sentence, typesetter);
    } else {
      blocks.push_back({Block::Kind::paragraph, typeset_sentence(sentence, typesetter)});
    }
  }
}

/// What `check` prints, for a witness without a calculation by hand.
Block quote_explanation(const Explanation& explanation) {
  Block block{Block::Kind::code};
  for (const auto& [name, value] : explanation.quantifier_values)
    block.lines.push_back(name.empty() ? "at the " + value
                                       : fmt::format("at {} = {}", name, value));
  for (const std::string& line : explanation.lines)
    block.lines.push_back(truncate_text(line, max_explanation_line_length));
  return block;
}

RichText describe_larger_pools(const LargePoolResult& large_pools, const NameSet& unused_names,
                               Typesetter& typesetter) {
  std::vector<Math> pools;
  for (const std::string& name : large_pools.pools) {
    if (!unused_names.contains(name)) pools.push_back(typesetter.typeset_identifier(name));
  }
  if (pools.empty()) return {};
  const RichText subject = join_math(pools);
  if (large_pools.evidence) {
    return " The statement also fails for all large " + subject + ", with " +
           describe_witness(*large_pools.evidence, unused_names, typesetter) + ".";
  }
  if (large_pools.verdict == Verdict::refuted) return {};
  if (large_pools.verdict != Verdict::passed)
    return " Whether it fails for all large " + subject + " is not decided.";
  return " At large " + subject +
         fmt::format(", no counterexample was found in {} instances.", large_pools.passed_count);
}

}  // namespace

std::vector<Block> make_counterexample(const ShowResult& show, const RichText& heading,
                                       NameSet& used_notation, Budget::Clock::time_point deadline) {
  const Evidence& evidence = show.evidence.value();
  const ClaimSyntax syntax(evidence.verified.certificate().source);
  Typesetter typesetter(syntax, used_notation);
  NameSet unused_names = syntax.list_declared_names();
  for (const std::string& name : list_relevant_names(syntax)) unused_names.erase(name);
  const RichText witness = describe_witness(evidence, unused_names, typesetter);
  std::vector<Block> blocks{{Block::Kind::paragraph,
                             witness.parts.empty() ? heading : heading + " Take " + witness + "."}};
  if (const auto calculation =
          derive_calculation(evidence.verified, evidence.explanation, deadline)) {
    append_calculation(*calculation, typesetter, blocks);
    if (std::ranges::any_of(*calculation, [](const CalculationStep& step) {
          return step.sentence.starts_with(ratio_bound_name);
        }))
      used_notation.insert("ratio bound");
  } else {
    blocks.insert(blocks.end(),
                  {quote_explanation(evidence.explanation), {Block::Kind::paragraph}});
  }
  RichText& remarks = blocks.back().content;
  if (const std::string& suggestion = evidence.explanation.suggestion; !suggestion.empty()) {
    remarks += " The hypothesis " +
               RichText(typesetter.typeset_text(suggestion.substr(suggestion.find(' ')))) +
               " excludes this instance.";
  }
  if (const std::string order = describe_choice_order(evidence.verified.get_claim());
      !order.empty())
    remarks += " Here " + order + ".";
  remarks += describe_larger_pools(show.large_pools, unused_names, typesetter);
  return blocks;
}

}  // namespace trilemma::reports
