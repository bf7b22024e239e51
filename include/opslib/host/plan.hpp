// Plans for host memory.
#pragma once

#include <opslib/host/engine.hpp>

namespace opslib {
namespace detail {
inline namespace OPSLIB_ISA {

OPSLIB_NOINLINE inline status run_pair(const host_schedule& made, const void* src, void* dst) {
    return run_on(made, src, dst);
}

}  // namespace OPSLIB_ISA

namespace bases {

// A plan for one source and one destination.
class pair_plan : public schedule_holder<host_schedule> {
public:
    OPSLIB_OWNING(pair_plan);

protected:
    OPSLIB_INLINE explicit pair_plan(const shared<host_schedule>& made) : schedule_holder(made) {}

    // A small call cannot afford more than this before its kernel starts.
    OPSLIB_INLINE status run_between(const void* src, void* dst) const {
        const host_schedule& made = inner();
        if (!made.run_jobs || !src || !dst || made.danger.holds(distance_between(src, dst)))
            return run_pair(made, src, dst);
        if (const job* const only = made.only_job)
            only->run(*only, static_cast<const std::byte*>(src) + only->work.src_offset,
                      static_cast<std::byte*>(dst) + only->work.dst_offset, 0, only->units);
        else
            made.run_jobs(made, src, dst);
        return {};
    }
};

}  // namespace bases
}  // namespace detail

/// A `plan` whose element types are known only at run time: one type for every host backend.
class any_plan : public detail::bases::pair_plan {
public:
    /// The pointers are to elements of the types that it was made for. Safe from many threads.
    OPSLIB_INLINE status run(const void* src, void* dst) const { return run_between(src, dst); }

    /// As `blocked_plan::run`.
    OPSLIB_INLINE status run(const void* src, const void* scales, void* dst) const {
        return detail::run_on(inner(), src, scales, dst);
    }
    OPSLIB_INLINE status run(const void* src, const void* scales, const void* zero_points,
                             void* dst) const {
        return detail::run_on(inner(), src, scales, zero_points, dst);
    }

    /// As `plan::scratch_bytes`.
    OPSLIB_INLINE std::size_t scratch_bytes(const void* src, const void* dst) const {
        return detail::scratch_bytes_on(inner(), src, dst);
    }
    OPSLIB_INLINE std::size_t scratch_bytes(const void* src, const void* scales,
                                            const void* dst) const {
        return detail::scratch_bytes_on(inner(), src, scales, dst);
    }
    OPSLIB_INLINE std::size_t scratch_bytes(const void* src, const void* scales,
                                            const void* zero_points, const void* dst) const {
        return detail::scratch_bytes_on(inner(), src, scales, zero_points, dst);
    }

    OPSLIB_OWNING(any_plan);

private:
    friend detail::plan_access;

    OPSLIB_INLINE explicit any_plan(const detail::shared<detail::host_schedule>& made)
        : pair_plan(made) {}
};

inline namespace OPSLIB_ISA {

/// Every decision for one op, pair of shapes and pair of layouts, and no tensor's address.
/// Copies share their decisions.
///
/// Direct calls reach the kernels through this class too, so a file that declares
/// `extern template class opslib::plan<opslib::cpu_t, float>;` compiles none of those that move.
template <class Backend, class In, class Out>
class plan : public detail::bases::pair_plan {
public:
    /// Safe from many threads at once, at any alignment that the element types allow.
    status run(const In* src, Out* dst) const { return run_between(src, dst); }

    /// All that `run` would allocate at these addresses, which is 0 unless the tensors overlap. It
    /// touches neither. The answer is `SIZE_MAX` if there is no memory even to work it out.
    std::size_t scratch_bytes(const In* src, const Out* dst) const {
        return detail::scratch_bytes_on(inner(), src, dst);
    }

private:
    friend detail::plan_access;
    using engine = detail::engine_for<Backend>;

    explicit plan(const detail::shared<detail::host_schedule>& made) : pair_plan(made) {}

    // Defined outside the class: `extern template` does not hold back inline members.
    static detail::host_kernels kernels(const Backend& backend);
    static detail::host_result make(const Backend& backend, const detail::transfer& call,
                                    std::string_view kernel);
    static status move(const Backend& backend, const detail::transfer& call, const In* src,
                       Out* dst);
};

template <class Backend, class In, class Out>
detail::host_kernels plan<Backend, In, Out>::kernels(const Backend& backend) {
    detail::host_kernels made;
    made[detail::family::moving] = engine::moving(detail::constant<detail::granule_of<In>>{});
    made.granule = detail::granule_of<In>;
    made.threads = detail::threads_of(backend);
    return made;
}

template <class Backend, class In, class Out>
detail::host_result plan<Backend, In, Out>::make(const Backend& backend,
                                                 const detail::transfer& call,
                                                 std::string_view kernel) {
    return engine::plan_linear(kernels(backend), call, kernel);
}

template <class Backend, class In, class Out>
status plan<Backend, In, Out>::move(const Backend& backend, const detail::transfer& call,
                                    const In* src, Out* dst) {
    const auto* const from = reinterpret_cast<const std::byte*>(src);
    auto* const to = reinterpret_cast<std::byte*>(dst);
    if constexpr (std::is_void_v<In>) {
        if (engine::move_if_small(call, from, to)) return {};
    } else if constexpr (detail::tuned<Backend>) {
        if (detail::is_small_and_simple(call, from, to))
            return detail::move_small_transfer<sizeof(In)>(call, from, to), status();
    }
    return engine::move(kernels(backend), call, from, to);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
