// Plans for the backends that run on host memory.
#pragma once

#include <opslib/core/plan_access.hpp>
#include <opslib/core/printer.hpp>
#include <opslib/host/schedule.hpp>
#include <opslib/host/small.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// All that a plan knows of an op that is not linear, so that it compiles none of its code.
class planned_pipeline : public counted {
public:
    virtual status run(const std::byte* src, std::byte* dst) const = 0;
    virtual std::string_view kernel_name() const = 0;
    virtual std::string text() const = 0;

protected:
    ~planned_pipeline() = default;
};

}  // namespace opslib::detail::inline OPSLIB_ISA

namespace opslib::inline OPSLIB_ISA {

/// Every decision for one op, pair of shapes and pair of layouts, and no tensor's address.
/// Copies share their decisions.
///
/// Direct calls reach the kernels through this class too, so a file that declares
/// `extern template class opslib::plan<opslib::cpu_t, float>;` compiles none of them.
template <class Backend, class In, class Out>
class plan {
public:
    /// Safe from many threads at once, at any alignment that the element types allow.
    status run(const In* src, Out* dst) const {
        const auto* const from = reinterpret_cast<const std::byte*>(src);
        auto* const to = reinterpret_cast<std::byte*>(dst);
        return pipeline_ ? pipeline_->run(from, to) : schedule_.run(from, to);
    }

    /// The kernel that moves most of the bytes.
    std::string_view kernel_name() const {
        return pipeline_ ? pipeline_->kernel_name() : schedule_.kernel_name();
    }

private:
    friend detail::plan_access;
    friend detail::printer<plan>;
    friend detail::internals;

    const detail::schedule& inner() const { return schedule_; }

    explicit plan(detail::schedule&& decisions) : schedule_(std::move(decisions)) {}
    explicit plan(const detail::shared<detail::planned_pipeline>& decisions)
        : pipeline_(decisions) {}

    // Defined outside the class: `extern template` does not hold back inline members.
    static detail::host_engine engine(const Backend& backend);
    static result<plan> make(const Backend& backend, const detail::transfer& call,
                             const plan_options& options);
    static status move(const Backend& backend, const detail::transfer& call, const In* src,
                       Out* dst);
    static std::vector<std::string_view> kernels(const Backend& backend,
                                                 const detail::transfer& call);

    detail::shared<detail::planned_pipeline> pipeline_;  // null for a linear op
    detail::schedule schedule_;
};

template <class Backend, class In, class Out>
detail::host_engine plan<Backend, In, Out>::engine(const Backend& backend) {
    return engine_of(backend, detail::granule<detail::granule_of<In>>{});
}

template <class Backend, class In, class Out>
result<plan<Backend, In, Out>> plan<Backend, In, Out>::make(const Backend& backend,
                                                            const detail::transfer& call,
                                                            const plan_options& options) {
    result<detail::schedule> made = detail::schedule::make(call, engine(backend), options);
    if (!made) return made.error();
    return plan(std::move(*made));
}

template <class Backend, class In, class Out>
status plan<Backend, In, Out>::move(const Backend& backend, const detail::transfer& call,
                                    const In* src, Out* dst) {
    const detail::host_engine chosen = engine(backend);
    const auto* const from = reinterpret_cast<const std::byte*>(src);
    auto* const to = reinterpret_cast<std::byte*>(dst);
    if (chosen.kernels.empty() || !detail::is_small_and_simple(call, from, to))
        return detail::move_directly(call, {chosen.kernels}, chosen.threads, from, to);
    detail::move_small_transfer<sizeof(In)>(call, from, to);
    return {};
}

template <class Backend, class In, class Out>
std::vector<std::string_view> plan<Backend, In, Out>::kernels(const Backend& backend,
                                                              const detail::transfer& call) {
    return detail::able_kernels(call, engine(backend).kernels);
}

}  // namespace opslib::inline OPSLIB_ISA
