// All that the jobs of one call keep, and what a kernel that needs more than a nest is given.
#pragma once

#include <opslib/core/arena.hpp>
#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/selection.hpp>
#include <opslib/lower/odometer.hpp>
#include <opslib/lower/task.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class job_store : public arena {
public:
    // It needs no copy of `lasting`.
    explicit job_store(const pipeline& lasting) : last_(&lasting) {}

    using arena::keep;

    // These two give null if there is no memory.
    job* keep(const job& prepared) {
        std::byte* const room = allocate(prepared.kept_size(), sizeof(job));
        return room ? prepared.keep_at(room) : nullptr;
    }
    // Its operands tell a pipeline of the call from the others.
    OPSLIB_PLANNING const pipeline* keep(const pipeline& given) {
        if (last_->source == given.source && last_->destination == given.destination) return last_;
        const shared<kept_pipeline> made = share_new<kept_pipeline>(given);
        if (!made || made->copy.failed() || !pipelines_.push_back(made)) fail();
        return failed() ? nullptr : last_ = &made->copy;
    }

    // The bytes that `make()` gave for these pairs and this type, if that was lately.
    template <class Make>
    const std::byte* table_of(const pair_list* pairs, dtype type, Make make) {
        for (const table& known : tables_)
            if (known.pairs == pairs && known.type == type) return known.bytes;
        table& added = tables_[oldest_table_++ % std::size(tables_)];
        added = {pairs, type, make()};
        return added.bytes;
    }

private:
    struct kept_pipeline : counted {
        explicit kept_pipeline(const pipeline& given) : copy(given) {}
        pipeline copy;
    };

    struct table {
        const pair_list* pairs;
        dtype type;
        const std::byte* bytes;
    };

    const pipeline* last_;
    heap_list<shared<kept_pipeline>> pipelines_;
    table tables_[4 * max_tables] = {};
    std::size_t oldest_table_ = 0;
};

// The notes that the job of a `convert`, `pick` or `per_element` task starts with. If memory runs
// out in `prepare`, the store tells.
struct request {
    const task* given;
    job_store* store;  // null in `rate`
    const kernel_choice* movers;
    pass_list passes;
    kernel_list converters;
};

// What the notes of every prepared `convert` job start with. A copy of the job may move it.
struct conversion_start {
    table_offsets origin;  // of the first unit
};

}  // namespace opslib::detail::inline OPSLIB_ISA
