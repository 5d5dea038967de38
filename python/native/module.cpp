// The module trilemma._native, whose interface is in python/trilemma/_native.pyi. Arrays cross as
// bytes, so the module does not depend on NumPy's binary interface.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <filesystem>
#include <span>
#include <sstream>
#include <string_view>
#include <utility>

#include "certificates/check/checker.hpp"
#include "commands/weights.hpp"
#include "core/input/formula.hpp"
#include "core/language/input_error.hpp"
#include "properties/float_curation.hpp"
#include "python/native/call.hpp"
#include "python/native/monitor.hpp"

namespace trilemma::python {
namespace {

namespace py = pybind11;
using commands::Arguments;

/// Messages may quote input that is not valid UTF-8.
py::str decode_message(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

void set_python_error(const char* class_name, const std::exception& error) {
  const py::object error_class = py::module_::import("trilemma._errors").attr(class_name);
  PyErr_SetObject(error_class.ptr(), decode_message(error.what()).ptr());
}

void translate_exception(std::exception_ptr exception) {
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const InputError& error) {
    set_python_error("InputError", error);
  } catch (const std::filesystem::filesystem_error& error) {
    set_python_error("InputError", error);
  } catch (const Rejected& error) {
    set_python_error("RejectedError", error);
  } catch (const OutOfBudget& error) {
    set_python_error("BudgetError", error);
  }
}

std::span<const double> view_doubles(py::handle bytes) {
  const auto content = bytes.cast<std::string_view>();
  return {reinterpret_cast<const double*>(content.data()), content.size() / sizeof(double)};
}

/// `column` is (label, values). The result refers to the values if they are bytes.
std::optional<commands::ArrayColumn> convert_column(py::handle column) {
  if (column.is_none()) return std::nullopt;
  const auto [label, values] = column.cast<std::pair<std::string, py::object>>();
  if (py::isinstance<py::bytes>(values)) return {{label, view_doubles(values)}};
  return {{label, values.cast<std::vector<std::string>>()}};
}

commands::GameArrays convert_game(const py::tuple& game) {
  commands::GameArrays arrays{convert_column(game[0]).value(), convert_column(game[1]),
                              convert_column(game[2])};
  for (const py::handle name : game[3]) arrays.names.push_back(name.cast<std::string_view>());
  return arrays;
}

Output run_command(const std::string& name, Arguments::Values values,
                   std::map<std::string, std::string> texts, const std::optional<py::tuple>& game,
                   Monitor& monitor) {
  const Request request{Arguments(std::move(values)), std::move(texts),
                        game ? std::optional(convert_game(*game)) : std::nullopt};
  const py::gil_scoped_release release;
  const NumericEnvironment environment;
  static const std::map<std::string, Call> calls = [] {
    auto all_calls = list_claim_calls();
    all_calls.merge(list_game_calls());
    return all_calls;
  }();
  return calls.at(name)(request, monitor.make_context());
}

py::bytes render_output(const Output& output, const std::string& format, Monitor& monitor) {
  std::string content;
  {
    const py::gil_scoped_release release;
    const NumericEnvironment environment;
    content = output.renderers.at(format)(monitor.make_context());
  }
  return content;
}

/// Bypasses Request and Output, since the entire computation may take a microsecond.
/// `timeout_seconds` replaces --time, which is slower to parse.
py::bytearray compute_weight_bounds(Arguments::Values values, const py::tuple& game,
                                    std::optional<double> timeout_seconds, Monitor& monitor) {
  commands::GameArrays arrays = convert_game(game);
  const std::size_t state_count =
      std::visit([](const auto& entries) { return entries.size(); }, arrays.owner.values);
  py::bytearray buffer(nullptr, 2 * state_count * sizeof(double));
  const std::span endpoints(reinterpret_cast<double*>(PyByteArray_AsString(buffer.ptr())),
                            2 * state_count);
  const py::gil_scoped_release release;
  const NumericEnvironment environment;
  const Arguments arguments(std::move(values));
  commands::ResourceLimits resource_limits = arguments.get_limits();
  if (timeout_seconds) resource_limits.seconds = timeout_seconds;
  commands::run_weight_bounds({std::move(arrays), commands::parse_pool_size(arguments, "-K"),
                               arguments.get_integer(commands::bits_option), resource_limits},
                              {endpoints.first(state_count), endpoints.last(state_count)},
                              monitor.make_context());
  return buffer;
}

/// Carries an exception of the kernel's wrapper, such as KeyboardInterrupt, through the comparison.
/// That would count a std::exception as a discrepancy.
struct KernelInterruption {
  py::error_already_set error;
};

/// `kernel` returns the values as bytes, or the description of an exception as a string.
py::object compare_kernel(const py::function& kernel, bool compares_weights, double absolute,
                          double relative, Arguments::Values values, bool full_support) {
  const FloatKernel call_kernel = [&kernel](const std::vector<double>& p,
                                            const std::vector<double>& r, long K) {
    const py::gil_scoped_acquire acquire;
    py::object result;
    try {
      result = kernel(p, r, K);
    } catch (const py::error_already_set& error) {
      // NOLINTNEXTLINE(bugprone-std-exception-baseclass)
      throw KernelInterruption{error};
    }
    if (py::isinstance<py::str>(result)) throw std::runtime_error(result.cast<std::string>());
    const std::span<const double> entries = view_doubles(result);
    return std::vector(entries.begin(), entries.end());
  };
  std::optional<Discrepancy> discrepancy;
  try {
    const py::gil_scoped_release release;
    const NumericEnvironment environment;
    const Arguments arguments(std::move(values));
    const auto get_count = [&](std::string_view name, long min, long max) {
      return arguments.get_integer({name, min, max}).value();
    };
    const ComparisonOptions options{
        .absolute = absolute,
        .relative = relative,
        .trials = static_cast<int>(get_count("trials", 1, std::numeric_limits<int>::max())),
        .seed = static_cast<std::uint64_t>(get_count("seed", 0, commands::seed_option.max)),
        .games = {
            .full_support = full_support,
            .most_states = static_cast<int>(get_count("max_states", 2, limits::max_claim_states)),
            .largest_pool = get_count("max_pool", 2, PoolSize::max_count)}};
    discrepancy = (compares_weights ? compare_weights : compare_curation)(call_kernel, options);
  } catch (const KernelInterruption& interruption) {
    throw interruption.error;
  }
  if (!discrepancy) return py::none();
  std::ostringstream text;
  text << *discrepancy;
  return py::make_tuple(discrepancy->game.p0, discrepancy->game.r_O, discrepancy->game.K,
                        decode_message(discrepancy->fault), decode_message(text.str()));
}

std::pair<double, double> enclose_constant(const std::string& text) {
  const NumericEnvironment environment;
  const DoubleBounds bounds = compute_double_bounds(evaluate_constant(text, "the expression"));
  return {bounds.lo, bounds.hi};
}

py::object call_in_default_environment(const py::function& function, const py::args& arguments) {
  const NumericEnvironment environment;
  return function(*arguments);
}

void define_classes(py::module_& module) {
  py::class_<Monitor>(module, "Monitor")
      .def(py::init())
      .def("cancel", &Monitor::cancel)
      .def("get_status",
           [](const Monitor& monitor) { return decode_message(monitor.get_status()); })
      .def("get_messages", [](const Monitor& monitor) {
        py::list messages;
        for (const std::string& text : monitor.get_messages())
          messages.append(decode_message(text));
        return messages;
      });
  py::class_<Output>(module, "Output")
      .def("render", render_output)
      .def("list_claims", [](const Output& output) { return output.claims; })
      .def("list_formats", [](const Output& output) {
        py::list formats;
        for (const auto& entry : output.renderers) formats.append(entry.first);
        return formats;
      });
}

}  // namespace
}  // namespace trilemma::python

PYBIND11_MODULE(_native, module) {
  using namespace trilemma::python;
  py::register_local_exception_translator(translate_exception);
  module.attr("version") = TRILEMMA_VERSION;
  define_classes(module);
  module.def("run_command", run_command);
  module.def("compute_weight_bounds", compute_weight_bounds);
  module.def("compare_kernel", compare_kernel);
  module.def("enclose_constant", enclose_constant);
  module.def("call_in_default_environment", call_in_default_environment);
}
