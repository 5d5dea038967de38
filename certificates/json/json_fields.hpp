#pragma once

#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "core/language/input_error.hpp"
#include "core/language/limits.hpp"

namespace trilemma {

using Json = nlohmann::ordered_json;

/// A parser callback. It rejects duplicate keys, for which another reader might use the other
/// value, and input on which parsing takes quadratic time or overflows the stack.
class JsonGuard {
 public:
  bool operator()(int /*depth*/, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (event == Event::object_end || event == Event::array_end) {
      open_containers_.pop_back();
    } else if (event == Event::key) {
      const auto& key = parsed.get_ref<const std::string&>();
      if (!open_containers_.back().keys.insert(key).second)
        throw InputError("the field '" + key.substr(0, 40) + "' is given twice");
      check_limit(open_containers_.back().keys.size(), limits::max_variables,
                  "fields in an object");
    } else {
      check_limit(++value_count_, limits::max_tokens, "values");
      const std::size_t max_entry_count =
          event == Event::value ? limits::max_claim_states : limits::max_proof_entries;
      if (!open_containers_.empty())
        check_limit(++open_containers_.back().entry_count, max_entry_count, "entries in a list");
      if (event != Event::value) open_containers_.emplace_back();
      check_limit(open_containers_.size(), limits::max_nesting_depth, "levels");
    }
    return true;
  }

 private:
  static void check_limit(std::size_t count, std::size_t max_count, const char* description) {
    if (count > max_count)
      throw InputError("past the limit of " + std::to_string(max_count) + " " + description);
  }

  struct Container {
    std::set<std::string> keys;
    std::size_t entry_count = 0;
  };
  std::vector<Container> open_containers_;
  std::size_t value_count_ = 0;
};

/// Reads a JSON object strictly: a field that is missing, mistyped or never read is an InputError.
class JsonFields {
 public:
  explicit JsonFields(const Json& object) : object_(object) {
    if (!object.is_object()) throw InputError("expected a JSON object");
  }

  const Json& get_field(const std::string& key, Json::value_t type) {
    accessed_keys_.insert(key);
    const auto found = object_.find(key);
    if (found == object_.end()) throw InputError("the field '" + key + "' is missing");
    if (found->type() != type) throw InputError("the field '" + key + "' has the wrong type");
    return *found;
  }

  std::string get_string(const std::string& key) { return get_field(key, Json::value_t::string); }
  const Json& get_array(const std::string& key) { return get_field(key, Json::value_t::array); }
  const Json& get_object(const std::string& key) { return get_field(key, Json::value_t::object); }

  long get_integer(const std::string& key, long min_value, long max_value) {
    const auto value = get_field(key, Json::value_t::number_unsigned).get<unsigned long>();
    if (value >= static_cast<unsigned long>(min_value) &&
        value <= static_cast<unsigned long>(max_value)) {
      return static_cast<long>(value);
    }
    throw InputError("the field '" + key + "' must be from " + std::to_string(min_value) +
                     " to the limit of " + std::to_string(max_value));
  }

  void reject_unknown_fields() const {
    for (const auto& field : object_.items()) {
      if (!accessed_keys_.contains(field.key()))
        throw InputError("unknown field '" + field.key() + "'");
    }
  }

 private:
  const Json& object_;
  std::set<std::string> accessed_keys_;
};

}  // namespace trilemma
