// One call of any op, with every check made that needs no address: what a schedule starts from.
#pragma once

#include <opslib/call/pipeline.hpp>
#include <opslib/core/arena.hpp>
#include <opslib/core/callback.hpp>
#include <opslib/core/overlap.hpp>
#include <opslib/core/packing.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

enum class role { source, indices, scales, zero_points, destination };

constexpr const char* text_of(role side) {
    constexpr const char* names[] = {"source", "index tensor", "scale tensor", "zero point tensor",
                                     "destination"};
    return names[static_cast<int>(side)];
}

// A tensor of a call.
struct operand {
    role side = role::source;
    index_t element_size = 0;
    index_t count = 0;   // of the elements moved; if 0, its address is not looked at
    index_t lowest = 0;  // of the whole tensor, as in its `geometry`
    index_t end = 0;
    footprint touched;

    operand() = default;
    operand(role given, const geometry& tensor, index_t size, index_t moved)
        : side(given), element_size(size), count(moved), lowest(tensor.lowest), end(tensor.end) {}
};

// Its pipelines write disjoint elements, and all read before any writes. The sources, indices
// and scales included, have the first numbers among the operands. One side has at most three.
class checked_call {
public:
    // The name must never expire.
    checked_call(const std::string_view& name, std::size_t source_count,
                 std::size_t destination_count)
        : op(name),
          sources(source_count),
          destinations(destination_count),
          operands_(memory_.keep<operand>(sources + destinations)) {}

    explicit checked_call(const transfer& linear) : checked_call(*linear.op, 1, 1) {
        pipeline only;
        static_cast<transfer&>(only) = linear;
        only.output_size = linear.element_size;
        add_with_operands(only);
    }

    const std::string_view& op;
    const std::size_t sources;
    const std::size_t destinations;

    // If so, nothing else may be asked.
    bool failed() const { return memory_.failed() || packed_.failed() || tables_.failed(); }

    list_view<const operand> operands() const { return {operands_, sources + destinations}; }
    std::size_t pipelines() const { return pipelines_; }
    const pipeline& first() const { return first_; }
    index_t bytes_written() const { return bytes_written_; }

    // `moved` is 0 if the window is not touched.
    OPSLIB_PLANNING void set_operand(std::size_t number, role side, const geometry& tensor,
                                     const window& view, index_t element_size, index_t moved) {
        if (!operands_) return;
        operand& made = operands_[number] = {side, tensor, element_size, moved};
        if (moved == 0) return;
        footprint::axis_list axes;
        made.touched = {tensor, view, element_size, axes};
        made.touched.axes = memory_.keep_copy(axes.data(), axes.size());
    }
    void set_whole_operand(std::size_t number, role side, const geometry& tensor,
                           index_t element_size, index_t moved) {
        window whole;
        whole.cover(tensor.extents());
        set_operand(number, side, tensor, whole, element_size, tensor.count == 0 ? 0 : moved);
    }
    void set_source(const pipeline& user) {
        set_operand(user.source, role::source, user.src, user.from, user.element_size,
                    user.reads_source() ? user.count : 0);
    }
    void set_destination(const pipeline& user) {
        set_operand(user.destination, role::destination, user.dst, user.to, user.output_size,
                    user.pads() ? user.dst.count : user.count);
    }

    // Takes a pipeline, and leaves it unspecified. Of those that share a destination, only the
    // first clears its padding.
    OPSLIB_PLANNING void add(pipeline& next) {
        if (!detail::add(bytes_written_, detail::bytes_written(next, next.output_size)))
            bytes_written_ = max_index;
        if (pipelines_++ == 0) {
            first_ = std::move(next);
            return;
        }
        next.clears_padding &= destinations > 1;
        if (!same_pairs(next.pairs, table_at(tables_.size()))) tables_.push_back(next.pairs);
        packer{packed_}(next, tables_.size());
    }
    void add_with_operands(pipeline& next) {
        set_source(next);
        set_destination(next);
        add(next);
    }

    // False if memory ran out. It allocates nothing for a call without steps, or with one pipeline.
    OPSLIB_PLANNING bool for_each_pipeline(callback<void(const pipeline&)> visit) const {
        visit(first_);
        pipeline next;
        unpacker take{packed_.data()};
        for (std::size_t i = 1, table = 0; i < pipelines_; ++i) {
            take(next, table);
            if (next.failed()) return false;
            next.pairs = table_at(table);
            visit(next);
        }
        return true;
    }

private:
    const shared<pair_table>& table_at(std::size_t number) const {
        return number == 0 ? first_.pairs : tables_[number - 1];
    }

    static bool same_pairs(const shared<pair_table>& a, const shared<pair_table>& b) {
        if (a.get() == b.get()) return true;
        if (!a || !b || a->list.size() != b->list.size()) return false;
        for (std::size_t i = 0; i < a->list.size(); ++i)
            if (!a->list[i].a.is_same_as(b->list[i].a) || !a->list[i].b.is_same_as(b->list[i].b))
                return false;
        return true;
    }

    arena memory_;
    operand* operands_;
    pipeline first_;
    packed_bytes packed_;  // the others
    heap_list<shared<pair_table>> tables_;
    std::size_t pipelines_ = 0;
    index_t bytes_written_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
