#include "core/runtime/large_vector.hpp"

#include <sys/mman.h>

#include <new>

namespace trilemma {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

}  // namespace

void* allocate_large(std::size_t bytes) {
  if (bytes < huge_page_bytes) return ::operator new(bytes);
  const std::size_t aligned_bytes =
      (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
  void* memory = ::operator new(aligned_bytes, std::align_val_t{huge_page_bytes});
#ifdef MADV_HUGEPAGE
  madvise(memory, aligned_bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_large(void* memory, std::size_t bytes) noexcept {
  if (bytes < huge_page_bytes) return ::operator delete(memory);
  ::operator delete(memory, std::align_val_t{huge_page_bytes});
}

}  // namespace trilemma
