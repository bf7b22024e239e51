// The buffers of a call: where its tensors lie, and what they hold at first.
#pragma once

#include "fuzz/drawn_call.hpp"

namespace opslib::fuzz {

using buffers = std::vector<buffer>;

class placement {
public:
    struct place {
        std::size_t which;  // of the buffers
        index_t offset;     // in bytes
    };

    placement(input& in, const drawn_call& given) : given_(given) {
        for (std::size_t i = 0; i < given.tensors.size(); ++i) add(in, i);
        // The sources come last, as a destination may lie on one.
        for (std::size_t i = given.tensors.size(); i-- > 0;) {
            unsigned char* const lowest = initial_[places_[i].which].data() + places_[i].offset;
            write_samples(in, *given.tensors[i].type, lowest, given.tensors[i].bytes());
            if (given.kind == call_kind::gather && i == 1) write_indices(in, lowest);
        }
    }

    const buffers& initial() const { return initial_; }
    const place& of(std::size_t tensor) const { return places_[tensor]; }

    // Keeps the blocks that `memory` has: the sanitizer is slow to allocate, and at `memmove`.
    addresses reset(buffers& memory) const {
        memory.resize(initial_.size());
        for (std::size_t i = 0; i < memory.size(); ++i) {
            memory[i].resize(initial_[i].size());
            if (!memory[i].empty())
                std::memcpy(memory[i].data(), initial_[i].data(), initial_[i].size());
        }
        addresses lowest(places_.size());
        for (std::size_t i = 0; i < lowest.size(); ++i)
            lowest[i] = memory[places_[i].which].data() + places_[i].offset;
        return lowest;
    }

    // The payload of a NaN that went through arithmetic is not specified, so this gives `found`
    // those of `expected`.
    void equate_nans(buffers& found, const buffers& expected) const {
        for (std::size_t i = given_.sources; i < places_.size(); ++i) {
            const element_type& type = *given_.tensors[i].type;
            const auto [which, offset] = places_[i];
            for (index_t at = offset; at < offset + given_.tensors[i].bytes();
                 at += type.part_size()) {
                unsigned char* const part = found[which].data() + at;
                const unsigned char* const right = expected[which].data() + at;
                if (type.is_nan(part) && type.is_nan(right))
                    std::memcpy(part, right, as_size(type.part_size()));
            }
        }
    }

private:
    void add(input& in, std::size_t number) {
        const tensor& placed = given_.tensors[number];
        const index_t size = placed.type->part_size();
        place at{initial_.size(), in.pick({index_t{0}, size, index_t{16}, index_t{1}})};
        at.offset *= in.between(0, 70);
        if (given_.overlaps && number == given_.sources) {
            const place source = places_[given_.shared_source];
            at.which = source.which;
            if (in.one_in(3)) at.offset = source.offset;
            // What is accumulated must be whole numbers of the source.
            if (given_.chain.has(step_role::accumulate))
                at.offset += source.offset % size - at.offset % size;
        } else {
            initial_.emplace_back();
        }
        buffer& memory = initial_[at.which];
        const std::size_t end = as_size(at.offset + placed.bytes());
        if (end > memory.size()) memory = buffer(end, 0x5a);
        places_.push_back(at);
    }

    void write_indices(input& in, unsigned char* lowest) const {
        const tensor& indices = given_.tensors[1];
        const shape& extents = given_.tensors[0].extents;
        if (extents.rank() == 0) return;
        const index_t reach = extents[as_size(given_.axis + std::ssize(extents)) % extents.rank()];
        const bool is_signed = indices.label == dtype::i32 || indices.label == dtype::i64;
        const auto write = [&](index_t position, index_t value) {
            std::memcpy(lowest + position * indices.type->size, &value,
                        as_size(indices.type->size));
        };
        for (index_t i = 0; i < indices.storage && reach > 0; ++i) {
            const index_t value = in.between(0, std::min<index_t>(reach, 60000) - 1);
            write(i, is_signed && in.one_in(3) ? -1 - value : value);
        }
        if (!given_.has_bad_index) return;
        // Blocks end in padding, and strides leave gaps.
        const bool is_dense = indices.extents.rank() == 1 && indices.storage == indices.extents[0];
        write(is_dense ? in.between(0, std::min<index_t>(indices.storage - 1, 60000))
                       : indices.origin,
              in.pick({reach, -reach - 1}));
    }

    const drawn_call& given_;
    buffers initial_;
    std::vector<place> places_;
};

}  // namespace opslib::fuzz
