// The readers and writers of files, so that each format has one.
#include "base/files.hpp"

#include <map>

#include "base/text.hpp"
#include "heuristics/parse_error.hpp"
#include "measurements/combine.hpp"
#include "measurements/format.hpp"
#include "measurements/timings_table.hpp"
#include "python/bindings.hpp"
#include "shapes/table.hpp"
#include "types/types.hpp"

namespace mlgo::python {
namespace {

using namespace py::literals;
using FilePath = std::filesystem::path;

/// Timings as one array rather than an object a row, as there may be millions of rows.
class TimingRows {
 public:
  explicit TimingRows(std::size_t count)
      : array({count, std::size_t{7}}), next_(array.mutable_data()) {}

  void add(const shapes::Counted& entry, std::size_t candidate, double time_us) {
    for (const std::uint32_t size : shapes::key_of(entry.shape)) *next_++ = size;
    *next_++ = static_cast<double>(entry.count);
    *next_++ = static_cast<double>(candidate);
    *next_++ = time_us;
  }

  py::array_t<double> array;

 private:
  double* next_;
};

py::dict device_results(const measurements::DeviceResults& results) {
  std::map<std::string, std::size_t> number_of;
  py::list candidates;
  TimingRows rows(results.timings.size());
  for (const measurements::Row& row : results.timings) {
    const std::string name = to_string(row.dtype) + to_string(row.rhs) +
                             to_string(row.choice.config) + to_string(row.choice.launch);
    const auto [entry, is_new] = number_of.try_emplace(name, number_of.size());
    if (is_new) {
      candidates.append(py::make_tuple(types::name_of(row.dtype), to_string(row.rhs), row.choice,
                                       printable(row.layout), row.portable, row.local_bytes,
                                       row.work_group, printable(row.source)));
    }
    rows.add({row.shape, row.count}, entry->second, row.time_us);
  }

  py::list transposed;
  for (const measurements::Row& row : results.timings) {
    if (!row.transposed[0] && !row.transposed[1]) continue;
    transposed.append(py::make_tuple(types::name_of(row.dtype), to_string(row.rhs),
                                     shapes::key_of(row.shape), row.transposed));
  }

  py::list failures;
  for (const measurements::Row& row : results.failures) {
    failures.append(py::make_tuple(types::name_of(row.dtype), row.choice, to_string(row.status),
                                   disqualifies(row.status), printable_lines(row.reason)));
  }
  const measurements::Run& run = results.run;
  return py::dict("device"_a = py::make_tuple(to_lower(run.ip), run.device, to_lower(run.family),
                                              run.is_gpu, run.driver, run.pose),
                  "candidates"_a = candidates, "rows"_a = rows.array, "failures"_a = failures,
                  "transposed"_a = transposed);
}

py::tuple read_measurements(const py::iterable& names_and_contents) {
  std::vector<measurements::File> files;
  for (const py::handle item : names_and_contents) {
    const auto [name, bytes] = item.cast<std::pair<FilePath, py::bytes>>();
    files.push_back(measurements::parse(std::string_view(bytes), name.string()));
  }
  const measurements::Combined combined = measurements::combine(files);
  py::list devices;
  for (const auto& results : combined.devices) devices.append(device_results(results));
  return py::make_tuple(devices, combined.warnings);
}

py::tuple read_timings_table(const FilePath& path, std::string_view bytes,
                             const std::optional<std::string>& ip) {
  const measurements::TimingsTable table = measurements::parse_timings(bytes, path.string(), ip);
  py::list groups;
  for (const auto& group : table.groups) {
    if (group.timings.empty()) continue;
    TimingRows rows(group.timings.size());
    for (const auto& [entry, choice, time_us] : group.timings) rows.add(entry, choice, time_us);
    groups.append(py::make_tuple(to_str(group.ip), types::name_of(group.dtype), rows.array));
  }
  return py::make_tuple(table.choices, groups, table.warnings);
}

}  // namespace

void bind_files(py::module_& module) {
  module.attr("LARGEST_FILE_BYTES") = measurements::kMaxFileBytes;
  module.def("check_shape_count", shapes::check_shape_count);
  module.def("read_bytes", [](const FilePath& path) {
    return py::bytes(measurements::read_bytes(path.string()));
  });
  module.def("decode_text", [](const FilePath& path, std::string_view bytes) {
    return to_str(heuristics::decode(bytes, path.string()).text);
  });
  module.def("is_measurements", measurements::is_ours);
  module.def("read_measurements", read_measurements);
  module.def("read_timings_table", read_timings_table);
  module.def("replace_file", [](const FilePath& path, std::string_view content) {
    replace_file(path.string(), content);
  });
  module.def("refuse_to_overwrite",
             [](const FilePath& output, const std::vector<FilePath>& inputs) {
               refuse_to_overwrite(output.string(), {inputs.begin(), inputs.end()});
             });
  // A file's name may hold bytes that are not UTF-8, which Python keeps as lone surrogates.
  module.def("printable", [](const py::str& text) {
    return printable(text.attr("encode")("utf-8", "surrogateescape").cast<std::string>());
  });
}

}  // namespace mlgo::python
