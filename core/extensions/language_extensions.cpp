// The functions of core/language that the checker never calls.

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/language/input_error.hpp"
#include "core/language/limits.hpp"
#include "core/language/lowering.hpp"

namespace trilemma {

Source read_source(const std::filesystem::path& path) {
  Source source{path.string(), ""};
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    source.text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (source.text.size() > limits::max_file_bytes) {
      throw InputError(fmt::format("{}: the file is past the limit of {} MB", source.name,
                                   limits::max_file_bytes >> 20));
    }
  }
  if (!file.eof()) throw InputError(fmt::format("{}: {}", source.name, std::strerror(errno)));
  return source;
}

bool Claim::is_closed() const {
  return pinned_order.size() == variables.size() && has_fixed_sizes();
}

IndexSizes Claim::get_min_index_sizes() const {
  IndexSizes sizes;
  for (const IndexSet& index_set : index_sets) sizes.push_back(index_set.sizes.min_count);
  return sizes;
}

const syntax::Line* Lowering::find_function(const std::string& name) const {
  const Global* global = find_global(name);
  return global != nullptr ? global->function : nullptr;
}

}  // namespace trilemma
