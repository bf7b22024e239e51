// The reference as a kernel, for a linear call that goes one element at a time.
#pragma once

#include <opslib/core/backend.hpp>
#include <opslib/core/packing.hpp>
#include <opslib/cpu/job_store.hpp>
#include <opslib/reference/reference.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// It keeps its transfer packed, as a concat may have very many.
struct linear_reference {
    static constexpr std::string_view name = reference_kernel;
    static constexpr cost planning = 0;

    static cost rate(const job& task) {
        return task.notes<request>().given->origin.is_linear() ? 0 : cannot;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        const request asked = task.notes<request>();
        transfer call = asked.given->origin;
        call.clears_padding = asked.given->pads;
        packed_bytes bytes;
        packer{bytes}(call);
        if (bytes.failed()) asked.store->fail();
        task.start_notes<const std::byte*>() =
            asked.store->keep_copy(bytes.data(), bytes.size()).data();
        task.run = [](const job& kept, const std::byte* src, std::byte* dst, index_t, index_t) {
            transfer whole;
            unpacker{kept.notes<const std::byte*>()}(whole);
            reference_move(whole, src, dst);
        };
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
