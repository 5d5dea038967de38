#include "certificates/json/witness_json.hpp"

#include "certificates/json/json_fields.hpp"

namespace trilemma {

std::vector<std::vector<std::string>> split_members(const WitnessValue& family) {
  std::vector<std::vector<std::string>> members(family.member_count);
  for (std::size_t i = 0; i < family.entries.size(); ++i)
    members.at(i * members.size() / family.entries.size()).push_back(family.entries[i]);
  return members;
}

Json write_witness_entry(const WitnessValue& value) {
  if (value.member_count > 0) return split_members(value);
  return value.is_function ? Json(value.entries) : Json(value.entries.at(0));
}

WitnessValue read_witness_entry(const std::string& name, const Json& json) {
  if (!json.is_array()) return {name, {json.get<std::string>()}};
  if (json.empty() || !json[0].is_array())
    return {name, json.get<std::vector<std::string>>(), true};
  WitnessValue family{name, {}, true, json.size()};
  for (const Json& member : json) {
    if (!member.is_array() || member.size() != json[0].size())
      throw InputError("the members of a family differ in length");
    for (const Json& entry : member) family.entries.push_back(entry.get<std::string>());
  }
  return family;
}

}  // namespace trilemma
