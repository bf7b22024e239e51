// One gather or scatter as data, and comparing every way to run it with the oracle.
#pragma once

#include <optional>

#include "support/kernels.hpp"
#include "support/pick_oracle.hpp"

namespace opslib::test {

struct pick_tensor : tensor_spec {
    dtype type{};

    void lay_out(const tensor_spec& layout) { static_cast<tensor_spec&>(*this) = layout; }
};

enum class pick_overlap { none, source, indices };

struct bad_index {
    index_t position;  ///< In row-major order.
    index_t value;
};

struct pick_case {
    pick_kind kind = pick_kind::gather;
    index_t axis = 0;  ///< With tuples, the number of batch axes.
    any_op operation;
    pick_tensor src;  ///< Or the updates.
    pick_tensor indices;
    pick_tensor dst;
    bool is_misshapen = false;  ///< It must be refused, whatever the op and the indices.

    std::uint64_t seed = 0;        ///< For the indices, the addresses and the order of tasks.
    index_t distinct = INT32_MAX;  ///< The most values that the indices take.
    std::optional<bad_index> planted;

    pick_overlap overlap = pick_overlap::none;
    index_t shift = 0;  ///< From the lowest byte of what it overlaps to the destination's.

    pick_tensor& data() { return scatters(kind) ? dst : src; }
    const pick_tensor& data() const { return scatters(kind) ? dst : src; }
    pick_oracle oracle() const { return {kind, axis, data().extents, indices.extents}; }
};

/// Dense tensors and indices of `i64`. `type` is the source's. A scatter's op must keep the shape,
/// unless that of the `updates` is given.
pick_case dense_case(pick_kind kind, dtype type, const shape& data, const shape& indices,
                     index_t axis, const any_op& operation = {},
                     const std::optional<shape>& updates = {});

std::string case_text(const pick_case& given);

struct pick_report {
    std::string fault;  ///< Empty if all was well.
    bool is_refused = false;
    std::string_view kernel;
    std::size_t tasks = 0;  ///< That the executor was given.
};

/// Runs a case between guard pages: on `reference` if it is small, on `cpu`, as a plan on an
/// executor that keeps no order, and as that plan's jobs in shares, however small they are. The
/// right answer is the oracle's, with the op run by itself.
pick_report try_case(const pick_case& given);

/// The call of a kind. `scatter_nd` ignores the axis, and only `gather` and `scatter` take the op.
template <class Backend>
status call_pick(const Backend& backend, pick_kind kind, const any_const_view& src,
                 const any_const_view& indices, const any_view& dst, index_t axis,
                 const any_op& operation = {}) {
    switch (kind) {
        case pick_kind::gather: return gather(backend, src, indices, dst, axis, operation);
        case pick_kind::gather_elements: return gather_elements(backend, src, indices, dst, axis);
        case pick_kind::gather_nd: return gather_nd(backend, src, indices, dst, axis);
        case pick_kind::scatter: return scatter(backend, src, indices, dst, axis, operation);
        case pick_kind::scatter_elements: return scatter_elements(backend, src, indices, dst, axis);
        case pick_kind::scatter_nd: break;
    }
    return scatter_nd(backend, src, indices, dst);
}

/// Gives `use` the result of planning that call.
template <class Backend, class Use>
status with_pick_plan(const Backend& backend, pick_kind kind, const any_const_view& src,
                      const any_const_view& indices, const any_view& dst, index_t axis,
                      const any_op& operation, const plan_options& options, Use use) {
    const auto take = [&](const auto& made) -> status { return made ? use(*made) : made.error(); };
    switch (kind) {
        case pick_kind::gather:
            return take(make_gather_plan(backend, src, indices, dst, axis, operation, options));
        case pick_kind::gather_elements:
            return take(make_gather_elements_plan(backend, src, indices, dst, axis, options));
        case pick_kind::gather_nd:
            return take(make_gather_nd_plan(backend, src, indices, dst, axis, options));
        case pick_kind::scatter:
            return take(make_scatter_plan(backend, src, indices, dst, axis, operation, options));
        case pick_kind::scatter_elements:
            return take(make_scatter_elements_plan(backend, src, indices, dst, axis, options));
        case pick_kind::scatter_nd: break;
    }
    return take(make_scatter_nd_plan(backend, src, indices, dst, options));
}

}  // namespace opslib::test
