// Permutations of a tensor onto its own memory.
#include <cstring>

#include <opslib/host/in_place/limits.hpp>

#include "cpu/suites.hpp"
#include "support/table.hpp"

namespace bench {
namespace {

// Only the checked run starts from the source. The timed ones permute what the last one left.
contender onto_itself(const arena& memory, const problem& task, const std::string& name,
                      const runner& run) {
    contender entrant = memory.ours(name, {run, ""});
    entrant.check = [&task, tensors = memory.tensors(),
                     check = entrant.check](const auto& run_once) {
        return check([&] {
            std::memcpy(tensors.dst, tensors.src, static_cast<std::size_t>(task.src_bytes));
            run_once();
        });
    };
    return entrant;
}

// Each call allocates a whole tensor, and so pays for its page faults.
runner by_detour(const runner& run) {
    return [run](index_t times) {
        static constexpr opslib::detail::in_place_limits always_copied{.copied = INT64_MAX};
        opslib::detail::current_limits = &always_copied;
        run(times);
        opslib::detail::current_limits = &opslib::detail::usual_limits;
    };
}

}  // namespace

suite in_place_suite(arena& memory, int threads) {
    const column lead = ratio_column("lead", "opslib", "copied");
    return {"in_place",
            "speed on " + (threads == 1 ? "one thread" : std::to_string(threads) + " threads") +
                " as a fraction of memcpy's on one, and the lead over a copy through new memory",
            read_table("in_place"),
            [&memory, threads](const problem& task) {
                std::byte* const tensor = memory.load(task).dst;
                const runner run = plan_native(task, {tensor, tensor}, {.threads = threads}).run;
                return std::vector{memory.plain_copy("memcpy"),
                                   onto_itself(memory, task, "opslib", run),
                                   onto_itself(memory, task, "copied", by_detour(run))};
            },
            {speed_column("memcpy"), fraction_of_memcpy(),
             ratio_column("copied", "copied", "memcpy"), lead},
            [lead](const measurements& rows) {
                print_summary("fraction of memcpy", fraction_of_memcpy(), rows);
                print_summary("the same for squares", fraction_of_memcpy(),
                              named_from("square", rows));
                print_summary("lead over the copy", lead, rows);
            }};
}

}  // namespace bench
