// The steps of an `any_op`, and where their code comes from.
#pragma once

#include <opslib/call/describe.hpp>
#include <opslib/call/infer_dtype.hpp>
#include <opslib/core/callback.hpp>
#include <opslib/ops/accumulate_op.hpp>
#include <opslib/ops/affine_op.hpp>
#include <opslib/ops/broadcast_op.hpp>
#include <opslib/ops/byteswap_op.hpp>
#include <opslib/ops/cast_op.hpp>
#include <opslib/ops/conjugate_op.hpp>
#include <opslib/ops/copy_op.hpp>
#include <opslib/ops/depth_ops.hpp>
#include <opslib/ops/flatten_op.hpp>
#include <opslib/ops/flip_op.hpp>
#include <opslib/ops/into_op.hpp>
#include <opslib/ops/pack_ops.hpp>
#include <opslib/ops/pad_op.hpp>
#include <opslib/ops/permute_op.hpp>
#include <opslib/ops/repeat_op.hpp>
#include <opslib/ops/reshape_op.hpp>
#include <opslib/ops/roll_op.hpp>
#include <opslib/ops/squeeze_ops.hpp>
#include <opslib/ops/tile_op.hpp>
#include <opslib/ops/window_op.hpp>

namespace opslib::detail {

// One op, or a list of them. It never changes once it is shared. Its failures carry its name.
struct any_step : counted {
    op_facts facts;

    virtual status map_source(trace& view) const = 0;
    virtual status map_destination(window& view) const = 0;
    virtual status map_type(dtype& type) const = 0;
    virtual std::string text() const = 0;

    any_step(const any_step&) = delete;

protected:
    OPSLIB_INLINE explicit any_step(const op_facts& known) : counted(), facts(known) {}
    OPSLIB_INLINE ~any_step() = default;
};

// The steps of a chain. Files with another `OPSLIB_ISA` may read them, and add to them.
struct any_steps : any_step {
    heap_list<shared<any_step>> steps;

protected:
    OPSLIB_INLINE explicit any_steps(const op_facts& known) : any_step(known) {}
    OPSLIB_INLINE ~any_steps() = default;
};

inline constexpr status no_memory_for_steps{errc::out_of_memory,
                                            "any_op: there was no memory for the steps"};

// What an `any_op` holds.
struct step_list {
    shared<any_steps> all;  // null if there are no steps
    bool failed = false;    // there was no memory for one

    OPSLIB_INLINE step_list() = default;
    OPSLIB_OWNING(step_list);

    OPSLIB_INLINE op_facts facts() const {
        return all ? all->facts : op_facts{&name_of<copy_op>, true, false, false};
    }
    OPSLIB_INLINE status map_source(trace& view) const {
        return failed ? no_memory_for_steps : all ? all->map_source(view) : status();
    }
    OPSLIB_INLINE status map_destination(window& view) const {
        return all ? all->map_destination(view) : status();
    }
    OPSLIB_INLINE status map_type(dtype& type) const {
        return failed ? no_memory_for_steps : all ? all->map_type(type) : status();
    }
};

template <class... Ops>
struct op_list {
    static constexpr std::size_t size = sizeof...(Ops);

    // `size` if it is not listed.
    template <class Op>
    OPSLIB_INLINE static constexpr std::size_t position() {
        std::size_t before = 0;
        (void)(... || (std::same_as<Op, Ops> || (++before, false)));
        return before;
    }
};

// Any other op is compiled by each file that adds it to an `any_op`.
using listed_ops =
    op_list<accumulate_op, affine_op, broadcast_op, byteswap_op, conjugate_op, copy_op,
            depth_to_space_op, flatten_op, flip_op, into_op, pad_op, permute_op, repeat_op,
            reshape_op, roll_op, slice_op, space_to_depth_op, squeeze_op, tile_op, unsqueeze_op,
            window_op, pack_op<int4>, pack_op<uint4>, pack_op<float4_e2m1>, unpack_op<int4>,
            unpack_op<uint4>, unpack_op<float4_e2m1>>;

// Calls its argument with each name of a pattern that has a length.
using length_source = callback<void(callback<void(std::string_view, integer)>)>;

// What run-time chains need before any backend sees them. It is reached by pointers, so that it
// can be compiled once, with an engine.
struct any_op_code {
    void (*add_unlisted)(step_list&, const shared<any_step>& one_or_null);
    void (*add_all)(step_list&, const step_list&);
    void (*add_listed[listed_ops::size])(step_list&, const void* operation);
    void (*add_cast)(step_list&, dtype to, const cast_modes&);
    void (*add_scaling)(step_list&, formula, dtype to, const coefficients&);
    void (*add_quantization)(step_list&, formula, dtype to, const quantization&);
    void (*add_pattern)(step_list&, pattern_kind, std::string_view pattern, length_source);
    status (*describe_transfer)(const op_ref&, const any_arrangement& src,
                                const any_arrangement& dst, transfer&);
    status (*check_pipeline)(const op_ref&, list_view<const any_arrangement> sources,
                             const any_arrangement& dst);
};

inline namespace OPSLIB_ISA {

template <class Op>
class typed_step final : public any_step {
public:
    explicit typed_step(const Op& given)
        : any_step(detail::facts_of_op(given)), operation_(given) {}

    status map_source(trace& view) const override { return detail::map_source(operation_, view); }
    status map_destination(window& view) const override {
        return detail::map_destination(operation_, view);
    }
    status map_type(dtype& type) const override { return detail::map_type<Op>(type); }
    OPSLIB_TEXT std::string text() const override { return opslib::to_string(operation_); }

private:
    Op operation_;
};

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
