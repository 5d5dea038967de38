#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace trilemma {

/// Many short strings in one block of memory.
class TextList {
 public:
  void push_back(std::string_view text) {
    characters_ += text;
    starts_.push_back(characters_.size());
  }

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return {characters_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }

 private:
  std::string characters_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace trilemma
