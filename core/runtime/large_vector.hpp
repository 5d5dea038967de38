#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace trilemma {

/// Memory that is backed by huge pages if it is large and the system allows.
[[nodiscard]] void* allocate_large(std::size_t bytes);
void free_large(void* memory, std::size_t bytes) noexcept;

template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class Other>
  explicit LargeAllocator(const LargeAllocator<Other>&) {}
  bool operator==(const LargeAllocator&) const = default;

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_large(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) { free_large(memory, count * sizeof(T)); }
  void construct(T* element) { ::new (static_cast<void*>(element)) T; }
};

/// A vector that leaves built-in numbers uninitialised unless it is given a value. At a million
/// states, faulting in small pages and clearing them would take longer than all the arithmetic.
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace trilemma
