#include "call.hpp"

#include "gil.hpp"
#include "plans.hpp"
#include "threads.hpp"

namespace binding {
namespace {

using opslib::any_op;
using opslib::any_view;
using opslib::index_t;

// Taking the GIL back from a busy thread can take milliseconds, so a shorter call keeps it.
constexpr double least_bytes_without_gil = 16 << 10;
// A larger call hardly notices its planning, and its plan may own as much memory as it moves.
constexpr double most_bytes_with_kept_plan = 4 << 20;

// A field of packed records may lie at strides that are no whole number of elements.
bool has_whole_strides(const array& given) {
    for (std::size_t axis = 0; axis < given.shape.rank(); ++axis)
        if (given.shape[axis] > 1 && given.byte_strides[axis] % given.element_size != 0)
            return false;
    return true;
}

array dense_like(const array& given) {
    const bool is_opaque = given.stored.type == opaque;
    return given.allocate(given, given.shape,
                          is_opaque ? std::nullopt : std::optional(given.stored));
}

// The steps with what turns stored elements into values before them, and back after them.
any_op steps_between(const operation& op, const array& src, const array& dst) {
    const bool swaps = op.uses_values || src.stored.swapped != dst.stored.swapped;
    any_op steps;
    if (swaps && src.stored.swapped) steps |= opslib::byteswap_op{};
    if (src.conjugated) steps |= opslib::conjugate_op{};
    steps |= op.steps;
    if (dst.conjugated) steps |= opslib::conjugate_op{};
    if (swaps && dst.stored.swapped) steps |= opslib::byteswap_op{};
    return steps;
}

void run_whole(const operation& op, const array& src, const array& dst, index_t threads) {
    // Threads that shared a plan would compete for the buffers of its stages.
    thread_local recent_plans plans;
    const double bytes = static_cast<double>(dst.shape.count()) * dst.element_size;
    if (threads == 1 && bytes <= most_bytes_with_kept_plan) {
        const opslib::any_plan& plan = plans.find(op, src, dst, [&] {
            return *opslib::make_plan(opslib::dispatch, steps_between(op, src, dst),
                                      view_of_elements(src), view_of_elements(dst));
        });
        const without_gil scope(bytes >= least_bytes_without_gil);
        return plan.run(src.data, dst.data).check();
    }
    const any_op steps = steps_between(op, src, dst);
    const fresh_threads executor(static_cast<std::size_t>(threads));
    const without_gil scope(bytes >= least_bytes_without_gil);
    opslib::run(opslib::dispatch.on(executor), steps, view_of_elements(src), view_of_elements(dst))
        .check();
}

// Any strides are whole numbers of bytes.
void copy_bytes(const array& src, const array& dst, index_t threads) {
    constexpr opslib::dtype byte = opslib::dtype::u8;
    run_whole(no_steps, in_parts(src, byte), in_parts(dst, byte), threads);
}

}  // namespace

array read_array(nb::handle object, const char* role) {
    if (numpy::is_array(object)) return numpy::read(object, role);
    if (torch::is_tensor(object)) return torch::read(object, role);
    refuse(PyExc_TypeError, "the %s is of type %S, not a NumPy array or a PyTorch tensor", role,
           nb::inst_name(object).ptr());
}

array destination(const array& src, const opslib::shape& shape, std::optional<element> wanted,
                  nb::handle out) {
    if (out.is_none()) return src.allocate(src, shape, wanted);
    array dst = read_array(out, "destination");
    if (!dst.writable) refuse(PyExc_ValueError, "the destination is read-only");
    // To opslib, opaque elements of one size are all alike.
    const opslib::dtype type = wanted.value_or(src.stored).type;
    if (type == opaque && dst.stored.type == opaque && !src.dtype.equal(dst.dtype))
        refuse(PyExc_ValueError, "the result's elements are %S, but the destination's are %S",
               src.dtype.ptr(), dst.dtype.ptr());
    return dst;
}

any_view view_of_elements(const array& given) {
    opslib::strides steps = given.byte_strides;
    for (index_t& step : steps) step /= given.element_size;
    if (given.stored.type == opaque)
        return {given.data, opslib::opaque_element{given.element_size}, given.shape, steps};
    return {given.data, given.stored.type, given.shape, steps};
}

array in_parts(array whole, opslib::dtype part) {
    const auto size = static_cast<std::uint32_t>(*opslib::dtype_size(part));
    check_rank(whole.shape.rank() + 1, "array, with an axis for the parts of its elements,");
    whole.shape.push_back(whole.element_size / size);
    whole.byte_strides.push_back(size);
    whole.stored = {part, whole.stored.swapped && size > 1};
    whole.element_size = size;
    whole.conjugated = false;
    return whole;
}

// Unless it is only copied, an array without whole strides goes through a dense one.
void run(const operation& op, const array& src, const array& dst, index_t threads) {
    if (threads < 1)
        refuse(PyExc_ValueError, "threads is %lld, but must be at least 1",
               static_cast<long long>(threads));
    const bool src_is_whole = has_whole_strides(src);
    if (src_is_whole && has_whole_strides(dst)) {
        run_whole(op, src, dst, threads);
    } else if (&op == &no_steps && src.dtype.equal(dst.dtype) && src.shape == dst.shape) {
        copy_bytes(src, dst, threads);
    } else if (!src_is_whole) {
        const array dense = dense_like(src);
        copy_bytes(src, dense, threads);
        run(op, dense, dst, threads);
    } else {
        const array dense = dense_like(dst);
        run_whole(op, src, dense, threads);
        copy_bytes(dense, dst, threads);
    }
}

}  // namespace binding
