#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace trilemma::general {

/// A hash table with linear probing, whose items keep their addresses and are never removed.
template <typename Item>
class InternTable {
 public:
  [[nodiscard]] std::size_t size() const { return items_.size(); }

  /// The item that was inserted with `hash` and satisfies `is_equal`, or null.
  template <typename IsEqual>
  [[nodiscard]] Item* find_item(std::uint64_t hash, const IsEqual& is_equal) {
    for (std::size_t index = hash & get_mask(); buckets_[index].item != nullptr;
         index = (index + 1) & get_mask()) {
      if (buckets_[index].hash == hash && is_equal(*buckets_[index].item))
        return buckets_[index].item;
    }
    return nullptr;
  }

  Item& insert_item(std::uint64_t hash, Item item) {
    if (8 * (size() + 1) > 5 * buckets_.size()) {
      for (const Bucket& bucket : std::exchange(buckets_, Buckets(2 * buckets_.size()))) {
        if (bucket.item != nullptr) store_bucket(bucket);
      }
    }
    store_bucket({hash, &items_.emplace_back(std::move(item))});
    return items_.back();
  }

 private:
  struct Bucket {
    std::uint64_t hash = 0;
    Item* item = nullptr;
  };
  using Buckets = std::vector<Bucket>;

  [[nodiscard]] std::size_t get_mask() const { return buckets_.size() - 1; }

  void store_bucket(Bucket bucket) {
    std::size_t index = bucket.hash & get_mask();
    while (buckets_[index].item != nullptr) index = (index + 1) & get_mask();
    buckets_[index] = bucket;
  }

  std::deque<Item> items_;
  /// The size is a power of 2, and exceeds that of `items_`.
  Buckets buckets_ = Buckets(256);
};

}  // namespace trilemma::general
