#include "commands/list.hpp"

#include "commands/claim_selection.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma::commands {

ListResult run_list(const ListOptions& options) {
  ListResult result;
  for (const std::string& name :
       options.claim_sources.empty() ? get_library_names() : options.claim_sources)
    result.libraries.push_back({name, load_claim_source(name)});
  return result;
}

}  // namespace trilemma::commands
