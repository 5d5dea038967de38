#include "core/input/mass_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/input/cell_number.hpp"
#include "core/input/label_words.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

constexpr std::string_view mass_keywords =
    " p p0 pi0 π π0 mu0 μ0 q0 pinit pzero logp0 logprior prior priors priori apriori mass masses"
    " weight weights weighting wt prob probs proba probability probabilities pmf share shares"
    " frequency frequencies freq count counts occurrences proportion proportions prop fraction frac"
    " percent percentage pct prevalence popularity usage distribution initial init start baserate"
    " pi density"
    // German, Dutch and the Nordic languages.
    " masse gewicht gewichte gewichtung anteil anteile anzahl häufigkeit haeufigkeit prozent"
    " wahrscheinlichkeit verteilung startmasse startgewicht startanteil startverteilung marktanteil"
    " startwahrscheinlichkeit anfangsmasse anfangsgewicht anfangsanteil anfangsverteilung"
    " anfangswahrscheinlichkeit kans aandeel aantal frequentie waarschijnlijkheid vikt vekt vægt"
    " andel antal frekvens sannolikhet sannsynlighet sandsynlighed paino osuus todennäköisyys"
    // French, Spanish, Portuguese and Italian.
    " poids pondération probabilité probabilite fréquence frequence pourcentage effectif masa peso"
    " pesos probabilidad frecuencia proporción proporcion porcentaje cuota massa probabilidade"
    " frequência frequencia proporção porcentagem percentagem probabilità probabilita frequenza"
    " proporzione percentuale quota"
    // Polish, Czech, Turkish, Russian and Ukrainian.
    " waga udział prawdopodobieństwo częstość váha podíl pravděpodobnost četnost ağırlık olasılık"
    " frekans масса вес доля вероятность частота процент количество маса вага частка ймовірність"
    // Chinese, Japanese and Korean.
    " 权重 權重 概率 機率 比例 占比 频率 頻率 频数 先验 先验概率 初始概率 初始分布 初始权重"
    " 重み 確率 割合 比率 頻度 事前確率 初期確率 初期分布 가중치 확률 비율 빈도 ";

constexpr std::string_view mass_qualifiers =
    " 0 t0 a in of the as at per cent starting base baseline relative rel normalised normalized"
    " norm raw empirical estimated state sample sampling mixture mix market traffic population"
    " ref reference data dataset total perc initiale initiales inicial iniziale de départ relativa "
    "relativer"
    " начальная начальный априорная ";

bool is_mass_header(std::string_view header) {
  const std::vector<std::string> words = split_label(header);
  if (header == "%" || std::ranges::count(words, "p0") > 0) return true;
  // The keys of nested JSON objects are joined with dots.
  const std::string_view last_key = header.substr(header.rfind('.') + 1);
  return matches_keywords(header, mass_keywords, mass_qualifiers) ||
         matches_keywords(last_key, mass_keywords, mass_qualifiers);
}

/// True for a number with or without a unit, for a missing value and for a JSON list.
bool may_be_mass(std::string_view cell) {
  const std::vector<std::string> words = split_label(cell);
  if (words.empty() || cell == "n/a" || cell == "N/A" || cell == "#N/A") return true;
  if (contains_word(" na nan null none ", words.front()) || cell == "NaN") return true;
  const std::size_t first = std::min(cell.find_first_not_of("<>~ "), cell.size());
  const std::size_t last_digit = cell.find_last_of("0123456789");
  return may_be_number(cell) || (last_digit != std::string_view::npos &&
                                 may_be_number(cell.substr(first, last_digit + 1 - first)));
}

}  // namespace

void reject_unread_mass_column(const Table& table, const std::set<std::size_t>& used_columns) {
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    if (used_columns.contains(column) || !is_mass_header(table.header[column])) continue;
    if (column < table.first_record.size() && !may_be_mass(table.first_record[column])) continue;
    throw InputError(
        fmt::format("{0}: there is no column p0, but the column \"{1}\" may hold the starting "
                    "masses; read it with --initial '{1}', or use --initial 1 for equal masses",
                    table.source, truncate_text(table.header[column])));
  }
}

}  // namespace trilemma
