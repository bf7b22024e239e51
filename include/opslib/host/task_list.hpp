// The prepared work of a bundle, each piece with the tensors that it runs on.
#pragma once

#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/weave.hpp>
#include <opslib/cpu/workers.hpp>
#include <opslib/pipeline/program.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

using source_list = address_list<const std::byte*>;
using destination_list = address_list<std::byte*>;

struct operands {
    std::size_t source;
    std::size_t destination;
    const std::byte* constant;  // in place of the source, unless null

    const std::byte* source_in(source_list all) const {
        return constant ? constant : all.at(source);
    }
};

struct woven_task {
    weave work;
    weave::runner* run;
    const operands* members;
};

struct task_list {
    job_store store;
    heap_list<operands> job_operands;
    heap_list<woven_task> weaves;

    bool failed() const { return store.failed() || job_operands.failed() || weaves.failed(); }

    // Gives the jobs that were stored last their operands.
    bool claim_jobs(const operands& given) {
        while (job_operands.size() < store.jobs.size())
            if (!job_operands.push_back(given)) return false;
        return true;
    }

    void drop_jobs_from(std::size_t first) {
        store.jobs.truncate(first);
        job_operands.truncate(std::min(first, job_operands.size()));
    }

    // Runs one of `shares` equal parts of everything.
    void run(source_list sources, destination_list destinations, index_t share,
             index_t shares) const {
        for (const woven_task& task : weaves) {
            const std::byte* from[weave::max_nests];
            std::byte* to[weave::max_nests];
            for (std::size_t i = 0; i < task.work.size; ++i) {
                from[i] = task.members[i].source_in(sources);
                to[i] = destinations.at(task.members[i].destination);
            }
            const index_t units = task.work.rows;
            task.run(task.work, from, to, share_start(units, share, shares),
                     share_start(units, share + 1, shares));
        }
        for (std::size_t i = 0; i < job_operands.size(); ++i)
            run_share(store.jobs[i], job_operands[i].source_in(sources),
                      destinations.at(job_operands[i].destination), share, shares);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
