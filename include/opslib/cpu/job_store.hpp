// The jobs of a pipeline, and whatever their notes have no room for.
#pragma once

#include <memory>

#include <opslib/core/heap_list.hpp>
#include <opslib/cpu/kernel.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class job_store {
public:
    heap_list<job> jobs;

    // Objects that last as long as the store, and never move. Null if there is no memory.
    template <class T>
    T* keep(std::size_t count = 1) {
        static_assert(std::is_trivially_destructible_v<T> &&
                      alignof(T) <= alignof(std::max_align_t));
        std::unique_ptr<std::byte[]>* const block = blocks_.append();
        if (block) block->reset(new (std::nothrow) std::byte[count * sizeof(T)]);
        failed_ |= !block || !*block;
        if (failed_) return nullptr;
        T* const first = reinterpret_cast<T*>(block->get());
        for (std::size_t i = 0; i < count; ++i) ::new (static_cast<void*>(first + i)) T;
        return first;
    }

    bool failed() const { return failed_ || jobs.failed(); }

private:
    heap_list<std::unique_ptr<std::byte[]>> blocks_;
    bool failed_ = false;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
