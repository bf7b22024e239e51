// What stands between the commas of a slice.
#pragma once

#include <optional>

#include <opslib/core/inline_list.hpp>
#include <opslib/core/status.hpp>

namespace opslib {

/// A start, stop or index that arrives later, through `slice_op::bind`.
inline constexpr struct deferred_t {
} deferred;

/// NumPy's `None`: inserts an axis of extent 1.
inline constexpr struct new_axis_t {
} new_axis;

/// NumPy's `...`: takes whole as many axes as the other entries leave.
inline constexpr struct ellipsis_t {
} ellipsis;

namespace detail {

// A bound can be deferred and unused at once: TensorFlow masks entries of a tensor of bounds.
struct slice_bound {
    index_t value;
    bool used;
    bool deferred;
};

struct bound_argument {
    slice_bound bound{0, false, false};

    OPSLIB_INLINE constexpr bound_argument() = default;
    OPSLIB_INLINE constexpr bound_argument(std::nullopt_t) {}
    OPSLIB_INLINE constexpr bound_argument(deferred_t) : bound{0, true, true} {}
    template <whole_number T>
    OPSLIB_INLINE constexpr bound_argument(T number) : bound{integer(number).value, true, false} {}
    template <whole_number T>
    OPSLIB_INLINE constexpr bound_argument(const std::optional<T>& number)
        : bound{integer(number.value_or(0)).value, number.has_value(), false} {}
};

struct step_argument {
    index_t value = 1;

    OPSLIB_INLINE constexpr step_argument() = default;
    OPSLIB_INLINE constexpr step_argument(std::nullopt_t) {}
    template <whole_number T>
    OPSLIB_INLINE constexpr step_argument(T number) : value(integer(number).value) {}
    template <whole_number T>
    OPSLIB_INLINE constexpr step_argument(const std::optional<T>& number)
        : value(integer(number.value_or(1)).value) {}
};

enum class entry_kind : std::uint8_t { range, index, new_axis, ellipsis };

struct entry {
    entry_kind kind;
    slice_bound start;  // also the index
    slice_bound stop;
    index_t step;
    index_t axis;  // only ONNX names its axes
};

// ONNX entries name their axes, and clamp a backward start differently.
enum class slice_dialect : std::uint8_t { numpy, onnx };

struct slice_spec {
    inline_list<entry, 2 * max_rank> entries;
    slice_dialect dialect = slice_dialect::numpy;
    status fault;  // found while building, and reported by the call that uses the op

    OPSLIB_INLINE constexpr slice_spec() {}  // NOLINT: `= default` would zero every entry
    OPSLIB_COPYABLE(slice_spec);
};

}  // namespace detail

/// NumPy's `start:stop:step`. Each field is optional, so `range{5}` is `5:`, and `range{.step =
/// -1}` is `::-1`. `start` and `stop` may be `deferred`.
struct range {
    detail::bound_argument start = {};
    detail::bound_argument stop = {};
    detail::step_argument step = {};
};

/// NumPy's `:`.
inline constexpr range all{};

/// A `range`, an index, a `deferred` index, `new_axis` or `ellipsis`.
class slice_entry {
public:
    OPSLIB_INLINE constexpr slice_entry(const range& part)
        : entry_{detail::entry_kind::range, part.start.bound, part.stop.bound, part.step.value, 0} {
    }
    template <detail::whole_number T>
    OPSLIB_INLINE constexpr slice_entry(T index)
        : entry_{detail::entry_kind::index, detail::bound_argument(index).bound, {}, 1, 0} {}
    OPSLIB_INLINE constexpr slice_entry(deferred_t)
        : entry_{detail::entry_kind::index, {0, true, true}, {}, 1, 0} {}
    OPSLIB_INLINE constexpr slice_entry(new_axis_t)
        : entry_{detail::entry_kind::new_axis, {}, {}, 1, 0} {}
    OPSLIB_INLINE constexpr slice_entry(ellipsis_t)
        : entry_{detail::entry_kind::ellipsis, {}, {}, 1, 0} {}

private:
    friend detail::internals;

    OPSLIB_INLINE constexpr const detail::entry& inner() const { return entry_; }

    detail::entry entry_;
};

}  // namespace opslib
