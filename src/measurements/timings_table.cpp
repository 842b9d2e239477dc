#include "measurements/timings_table.hpp"

#include <cmath>
#include <map>

#include "base/text.hpp"
#include "heuristics/parse_error.hpp"
#include "tables/number.hpp"
#include "tables/reader.hpp"

namespace mlgo::measurements {
namespace {

using tables::Column;

/// Reads the times of one table. `1,412` alone does not say whether its comma starts a fraction
/// or marks thousands, so the others have to.
class TimeColumn {
 public:
  TimeColumn(tables::Source& source, char separator)
      : source_(source), separator_(separator), mark_(separator == ',' ? '.' : '\0') {}

  double read(std::string_view cell, std::size_t offset) {
    const std::optional<tables::Decimal> time = tables::decimal_number(cell);
    if (!time || !(time->value > 0) || !std::isfinite(time->value)) {
      source_.fail(offset, "expected a number above 0 for time_us, saw " + quote(cell));
    }
    if (time->mark == 0) {
      has_whole_times_ = true;
      return time->value;
    }
    const bool is_ambiguous = tables::ambiguous_mark(cell) != 0;
    if (mark_ == 0) {
      mark_ = time->mark;
      if (is_ambiguous) doubtful_ = tables::Cell{std::string(cell), offset};
    } else if (time->mark != mark_) {
      if (doubtful_ && !is_ambiguous) refuse(*doubtful_, beside_mark(time->mark));
      refuse({std::string(cell), offset}, beside_mark(mark_));
    } else if (!is_ambiguous) {
      doubtful_.reset();
    }
    return time->value;
  }

  /// Deals with a column in which nothing showed that the mark starts a fraction.
  void finish() {
    if (!doubtful_) return;
    // Programs write a point. A spreadsheet that saves with semicolons uses it for thousands.
    const bool is_likely_a_fraction = mark_ == '.' && separator_ != ';';
    if (has_whole_times_ && !is_likely_a_fraction) {
      refuse(*doubtful_, "other times are whole numbers");
    }
    if (has_whole_times_ || !is_likely_a_fraction) {
      source_.warn(tables::Doubt::DecimalMark, doubtful_->offset,
                   quote(doubtful_->text) +
                       " is read as a fraction; if it holds thousands, save the times without "
                       "a thousands separator");
    }
  }

 private:
  static std::string beside_mark(char mark) {
    return std::string("this table's decimal mark is '") + mark + '\'';
  }

  [[noreturn]] void refuse(const tables::Cell& cell, const std::string& cause) const {
    source_.fail(cell.offset, quote(cell.text) + " is ambiguous, as " + cause +
                                  "; save the times with no thousands separator and two decimals");
  }

  tables::Source& source_;
  char separator_;
  char mark_;
  std::optional<tables::Cell> doubtful_;  // The first time with the mark, until another settles it.
  bool has_whole_times_ = false;
};

class TimingsParser {
 public:
  TimingsParser(tables::Source& source, const std::optional<std::string>& ip)
      : source_(source), ip_(ip), reader_(source, schema_) {}

  TimingsTable read() {
    while (reader_.next()) {
      TimingsTable::Group& group = group_of_row();
      const shapes::Counted entry{reader_.shape(1, kMaxInteger), reader_.count()};
      const std::uint32_t choice = choice_of_row();
      const std::string_view time = reader_.text(Column::TimeUs);
      if (time.empty()) {
        source_.warn(tables::Doubt::BlankTime, reader_.row().start,
                     "this row has no time, and counts as unmeasured");
        continue;
      }
      group.timings.push_back(
          {entry, choice, times().read(time, reader_.offset_of(Column::TimeUs))});
    }
    for (auto& [separator, column] : times_) column.finish();
    table_.warnings = source_.warnings();
    return std::move(table_);
  }

 private:
  // A spreadsheet's merged cells leave blanks in these two columns, which no default may fill.
  TimingsTable::Group& group_of_row() {
    if (!reader_.has_column(Column::Ip) && !ip_) {
      source_.fail(reader_.layout().start, "the table has no column 'ip'; name the IP with --ip");
    }
    const std::string ip = to_lower(reader_.has_column(Column::Ip) ? reader_.needed_text(Column::Ip)
                                                                   : ip_.value_or(""));
    const DataType dtype = reader_.has_column(Column::Dtype)
                               ? reader_.parsed(Column::Dtype, parse_data_type)
                               : DataType::F32;
    const auto [entry, is_new] = group_of_.try_emplace({ip, dtype}, table_.groups.size());
    if (is_new) table_.groups.push_back({ip, dtype});
    return table_.groups[entry->second];
  }

  /// Each spelling is parsed once: a table has many rows for each.
  std::uint32_t choice_of_row() {
    const auto [entry, is_new] = choice_of_.try_emplace(
        {std::string(reader_.text(Column::Config)), std::string(reader_.text(Column::Launch))},
        table_.choices.size());
    if (is_new) {
      const bool has_launch = !reader_.text(Column::Launch).empty();
      table_.choices.push_back(
          {reader_.parsed(Column::Config, parse_config),
           has_launch ? reader_.parsed(Column::Launch, parse_launch) : Launch{}});
    }
    return entry->second;
  }

  /// Joined tables that have different separators may come from different locales.
  TimeColumn& times() {
    const char separator = reader_.layout().separator;
    return times_.try_emplace(separator, source_, separator).first->second;
  }

  const tables::Schema schema_{
      {Column::M, Column::N, Column::K, Column::Config, Column::TimeUs},
      {Column::Ip, Column::Dtype, Column::B, Column::Launch, Column::Count},
      {},
      "measurements from 'mlgo tune', a folder from Arm's GEMM tuner, or a table that has "};
  tables::Source& source_;
  const std::optional<std::string>& ip_;
  tables::Reader reader_;
  std::map<char, TimeColumn> times_;
  std::map<std::pair<std::string, DataType>, std::size_t> group_of_;
  std::map<std::pair<std::string, std::string>, std::uint32_t> choice_of_;
  TimingsTable table_;
};

}  // namespace

TimingsTable parse_timings(std::string_view bytes, const std::string& name,
                           const std::optional<std::string>& ip) {
  const std::string text = heuristics::decode(bytes, name).text;
  tables::Source source(text, name);
  return TimingsParser(source, ip).read();
}

}  // namespace mlgo::measurements
