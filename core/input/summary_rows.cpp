#include "core/input/summary_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/input/label_words.hpp"
#include "core/input/text_input.hpp"

namespace trilemma {
namespace {

constexpr std::string_view summary_keywords =
    " total totals tot subtotal grandtotal sum sums all overall combined aggregate summary average"
    " averages avg mean means σ ∑ ø ⌀"
    // German, Dutch and the Nordic languages.
    " summe gesamt gesamtsumme gesamtergebnis insgesamt zusammen zwischensumme ergebnis alle"
    " mittel mittelw mittelwert durchschnitt schnitt totaal eindtotaal som gemiddelde gemiddeld "
    "summa"
    " totalt totalsumma ialt medel medelvärde genomsnitt gjennomsnitt gennemsnit yhteensä keskiarvo"
    // French, Spanish, Portuguese, Italian and Romanian.
    " somme totaux ensemble moyenne suma totales todos promedio media soma totais média somma"
    " totale totali medie"
    // Polish, Czech, Hungarian, Turkish, Indonesian, Vietnamese, Greek, Russian and Ukrainian.
    " razem ogółem łącznie średnia celkem součet průměr összesen összeg átlag toplam ortalama"
    " jumlah ratarata tổng σύνολο άθροισμα итого итог всего сумма среднее средняя разом всього"
    " усього сума середнє"
    // Croatian, Serbian, Slovak, Slovenian, Bulgarian and the Baltic languages.
    " ukupno prosjek prosek укупно spolu priemer skupaj povprečje общо средно kokku kopā išviso"
    // Chinese, Japanese, Korean, Arabic, Hebrew and Hindi.
    " 合计 总计 总和 总数 小计 汇总 平均 平均值 均值 加权平均 合計 總計 總和 総計 小計 計 平均値"
    " 加重平均 全体 합계 총계 총합계 전체 평균 المجموع الإجمالي المتوسط ממוצע סהכ कुल योग औसत ";

constexpr std::string_view summary_qualifiers =
    " grand weighted unweighted arithmetic macro micro column col row rows of the over across"
    " states models responses items value values score scores result gewichtet gewichteter"
    " gewichtetes gew gewogen général générale general pondérée ponderada ponderado ponderata geral"
    " generale complessivo ważona końcowa genel cộng общий взвешенное ";

/// Spreadsheets put a few statistics below the data, such as Total, Mean, Min and Max.
constexpr std::size_t max_footer_rows = 8;

struct RecordRange {
  std::size_t begin;
  std::size_t end;
};

struct ColumnMatch {
  /// The cell is a sum or a mean within a tolerance that a state would rarely meet by chance.
  bool is_significant = false;
  /// It is one within the rounding of the cell, however coarse.
  bool is_consistent = false;
};

/// The largest error that rounding explains: half a unit of an integer. A decimal may also have
/// been computed from more digits than the other cells show, so it gets one and a half.
double get_rounding_error(std::string_view cell) {
  const double scale = cell.ends_with('%') ? 0.01 : 1;
  const std::size_t mark = cell.find_last_of(".,");
  if (mark == std::string_view::npos) return 0.5 * scale;
  const std::size_t end = std::min(cell.find_first_not_of("0123456789", mark + 1), cell.size());
  return 1.5 * scale * std::pow(10.0, -static_cast<double>(end - mark - 1));
}

class SummaryRowFinder {
 public:
  SummaryRowFinder(const Table& table, const std::map<std::size_t, Column>& numbers,
                   const std::set<std::size_t>& mass_columns)
      : table_(table), numbers_(numbers), mass_columns_(mass_columns) {}

  /// The label need not be in the name column: it may stand below numeric identifiers.
  [[nodiscard]] std::optional<std::size_t> find_label_column(std::size_t record) const {
    for (std::size_t column = 0; column < table_.cells.size(); ++column) {
      const auto& cells = table_.cells[column];
      // A value such as "overall" that other rows share is a category, and not a label.
      if (!cells || (*cells)[record] == (*cells)[record == 0 ? cells->size() - 1 : 0]) continue;
      if (matches_keywords((*cells)[record], summary_keywords, summary_qualifiers)) return column;
    }
    return std::nullopt;
  }

  /// Throws if `record` summarises `data` in every column, or if `any_column` is set, in one.
  void check_record(std::size_t record, std::size_t label_column, RecordRange data,
                    bool any_column) const {
    std::optional<std::size_t> significant_column;
    bool all_consistent = !numbers_.empty();
    for (const auto& entry : numbers_) {
      const ColumnMatch match = match_column(entry.first, record, data);
      if (match.is_significant && !significant_column) significant_column = entry.first;
      all_consistent = all_consistent && match.is_consistent;
    }
    if (!all_consistent && !(any_column && significant_column)) return;
    const std::size_t column = significant_column.value_or(numbers_.begin()->first);
    table_.throw_cell_error(
        record, label_column,
        fmt::format("the row \"{}\" sums up the others: its {} is about their sum or "
                    "mean; delete it, or rename it if it is a state",
                    truncate_text((*table_.cells[label_column])[record]),
                    truncate_text(table_.header[column])));
  }

 private:
  [[nodiscard]] ColumnMatch match_column(std::size_t column, std::size_t record,
                                         RecordRange data) const {
    const std::span<const DoubleBounds> values = numbers_.at(column).get_bounds();
    double sum = 0;
    double absolute_sum = 0;
    double min_value = HUGE_VAL;
    double max_value = -HUGE_VAL;
    for (std::size_t index = data.begin; index < data.end; ++index) {
      const double value = values[index].get_midpoint();
      sum += value;
      absolute_sum += std::abs(value);
      min_value = std::min(min_value, value);
      max_value = std::max(max_value, value);
    }
    const double rounding_error = get_rounding_error((*table_.cells[column])[record]);
    ColumnMatch match;
    // `scale` is 0 where every state would match, as with the mean of a constant column.
    const auto compare = [&](double statistic, double scale, double relative_tolerance) {
      const double error = std::abs(values[record].get_midpoint() - statistic);
      if (!std::isfinite(error)) return;
      const double tolerance =
          std::max(relative_tolerance * scale, std::min(rounding_error, scale / 20));
      if (scale > 0 && error <= tolerance) match.is_significant = true;
      if (error <=
          std::max({tolerance, std::min(rounding_error, scale / 2), std::abs(statistic) / 100})) {
        match.is_consistent = true;
      }
    };
    const std::size_t row_count = data.end - data.begin;
    compare(sum, row_count > 1 ? absolute_sum : 0, 0.015);
    compare(sum / static_cast<double>(row_count), max_value - min_value, 0.005);
    for (const std::size_t mass_column : mass_columns_) {
      if (mass_column == column) continue;
      const std::span<const DoubleBounds> masses = numbers_.at(mass_column).get_bounds();
      double weighted_sum = 0;
      double total_mass = 0;
      for (std::size_t index = data.begin; index < data.end; ++index) {
        weighted_sum += masses[index].get_midpoint() * values[index].get_midpoint();
        total_mass += masses[index].get_midpoint();
      }
      if (total_mass > 0) compare(weighted_sum / total_mass, max_value - min_value, 0.005);
    }
    return match;
  }

  const Table& table_;
  const std::map<std::size_t, Column>& numbers_;
  const std::set<std::size_t>& mass_columns_;
};

}  // namespace

void reject_summary_rows(const Table& table, const std::map<std::size_t, Column>& numbers,
                         const std::set<std::size_t>& mass_columns) {
  const SummaryRowFinder finder(table, numbers, mass_columns);
  const std::size_t size = table.size();
  const std::size_t footer_begin = size > max_footer_rows ? size - max_footer_rows : 1;
  // A footer row summarises the rows above it, with or without the labelled ones among them.
  std::vector<std::size_t> labelled_records;
  for (std::size_t record = footer_begin; record < size; ++record) {
    const std::optional<std::size_t> label_column = finder.find_label_column(record);
    if (!label_column) continue;
    labelled_records.push_back(record);
    const bool is_last = record + 1 == size;
    for (const std::size_t end : labelled_records) {
      if (is_last || end > 1) finder.check_record(record, *label_column, {0, end}, is_last);
    }
  }
  if (size < 3) return;
  if (const auto label_column = finder.find_label_column(0)) {
    finder.check_record(0, *label_column, {1, size}, false);
  }
  if (table.text_columns.empty()) return;
  const std::size_t text_column = table.text_columns.front();
  if ((*table.cells[text_column])[size - 1].empty())
    finder.check_record(size - 1, text_column, {0, size - 1}, false);
}

}  // namespace trilemma
