#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/arguments.hpp"
#include "commands/context.hpp"
#include "commands/game_arrays.hpp"

/// The commands as the Python package calls them. Only module.cpp depends on Python.
namespace trilemma::python {

struct Request {
  /// Named as on the command line.
  commands::Arguments arguments;
  /// The contents of the files in `arguments` that are in memory, by name.
  std::map<std::string, std::string> texts;
  std::optional<commands::GameArrays> game;
};

/// A command's result, which is rendered on demand.
struct Output {
  using Renderer = std::function<std::string(const commands::Context&)>;

  /// By format. The format of a certificate is the path of its field in the JSON.
  std::map<std::string, Renderer> renderers;
  /// One for each claim of the result.
  std::vector<Output> claims;
};

using Call = Output (*)(const Request&, const commands::Context&);

/// By command name.
[[nodiscard]] std::map<std::string, Call> list_claim_calls();
[[nodiscard]] std::map<std::string, Call> list_game_calls();

}  // namespace trilemma::python
