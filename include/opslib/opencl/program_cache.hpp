// What is built once per context. Boost.Compute's own cache is not safe between threads.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>

#include <opslib/core/result.hpp>
#include <opslib/opencl/errors.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Makes each key's value once. Meanwhile only the threads that want the same key wait.
template <class Key, class Value>
class once_per_key {
public:
    // If `make` throws, the next call tries again.
    template <class Make>
    Value get(const Key& key, const Make& make) {
        const std::shared_ptr<slot> found = slot_of(key);
        const std::lock_guard held(found->lock);
        if (!found->value) found->value.emplace(make());
        return *found->value;
    }

    template <class Predicate>
    void erase_if(const Predicate& unwanted) {
        const std::lock_guard held(lock_);
        std::erase_if(slots_, [&](const auto& entry) { return unwanted(entry.first); });
    }

private:
    struct slot {
        std::mutex lock;
        std::optional<Value> value;
    };

    std::shared_ptr<slot> slot_of(const Key& key) {
        const std::lock_guard held(lock_);
        std::shared_ptr<slot>& found = slots_[key];
        if (!found) found = std::make_shared<slot>();
        return found;
    }

    std::mutex lock_;
    std::map<Key, std::shared_ptr<slot>> slots_;
};

struct built_program {
    compute::context context;  // held, so that no other context gets its address
    result<compute::program> program;
};

// By context, source and options. Never destroyed: drivers may unload before the destructors of
// statics run.
inline auto& programs() {
    static auto& cache =
        *new once_per_key<std::tuple<cl_context, std::string, std::string>, built_program>;
    return cache;
}

// A source that does not compile is not tried again. Other failures throw, and are.
inline result<compute::program> cached_program(const compute::context& context,
                                               std::string_view source, std::string_view options) {
    const std::string text(source), flags(options);
    const auto build = [&]() -> built_program {
        try {
            return {context, compute::program::build_with_source(text, context, flags)};
        } catch (const compute::program_build_failure& failure) {
            if (failure.error_code() != CL_BUILD_PROGRAM_FAILURE) throw;
            return {context, status_of(failure)};
        }
    };
    return programs().get({context.get(), text, flags}, build).program;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
