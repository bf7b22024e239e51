#include "api/allocations.hpp"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace opslib::test {
namespace {

thread_local allocation_watch* watching = nullptr;

void* allocate(std::size_t bytes, std::align_val_t alignment = std::align_val_t{16}) noexcept {
    if (watching) {
        watching->bytes += bytes;
        if (watching->count++ >= watching->limit) return nullptr;
    }
    void* memory = nullptr;
    if (posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) != 0) return nullptr;
    if (watching) watching->live_bytes += static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
    return memory;
}

void release(void* memory) noexcept {
    if (watching) watching->live_bytes -= static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
    std::free(memory);
}

void* or_throw(void* memory) { return memory ? memory : throw std::bad_alloc(); }

}  // namespace

allocation_watch::allocation_watch(std::size_t allowed) : limit(allowed) { watching = this; }
allocation_watch::~allocation_watch() { watching = nullptr; }

}  // namespace opslib::test

using opslib::test::allocate;
using opslib::test::or_throw;
using opslib::test::release;
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

// A sanitizer has its own version of each form, so none can be left to call another.
#define OPSLIB_REPLACE(allocation, deallocation)                                            \
    void* operator allocation(size_t n) { return or_throw(allocate(n)); }                   \
    void* operator allocation(size_t n, align_val_t a) { return or_throw(allocate(n, a)); } \
    void* operator allocation(size_t n, const nothrow_t&) noexcept { return allocate(n); }  \
    void* operator allocation(size_t n, align_val_t a, const nothrow_t&) noexcept {         \
        return allocate(n, a);                                                              \
    }                                                                                       \
    void operator deallocation(void* p) noexcept { release(p); }                            \
    void operator deallocation(void* p, size_t) noexcept { release(p); }                    \
    void operator deallocation(void* p, align_val_t) noexcept { release(p); }               \
    void operator deallocation(void* p, size_t, align_val_t) noexcept { release(p); }

OPSLIB_REPLACE(new, delete)
OPSLIB_REPLACE(new[], delete[])
