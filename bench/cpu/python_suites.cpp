// The Python module beside NumPy and PyTorch. Every call is made from Python.
#include "cpu/suites.hpp"
#include "support/table.hpp"

namespace bench {
namespace {

// "memcpy", and then those that are named.
auto in_python(arena& memory, const interpreter& python, const std::vector<std::string>& names) {
    return [&memory, python, names](const problem& task) {
        const buffers tensors = memory.load(task);
        std::vector<contender> contenders{memory.plain_copy("memcpy")};
        for (const std::string& name : names) {
            const runner run = python_runner(python, name, task, tensors);
            contenders.push_back(name.starts_with("opslib") ? memory.ours(name, {run, ""})
                                                            : memory.peer(name, run));
        }
        return contenders;
    };
}

}  // namespace

suite python_field_suite(arena& memory, const interpreter& python) {
    const column over_numpy = ratio_column("over_numpy", "opslib", "numpy");
    const column over_torch = ratio_column("over_torch", "opslib", "torch");
    return {"python_field",
            "opslib.copy(view, out=out), np.copyto(out, view) and out.copy_(view) as fractions of "
            "memcpy's speed on one thread, and the leads",
            read_table("field"),
            in_python(memory, python, {"opslib", "numpy", "torch"}),
            {speed_column("memcpy"), fraction_of_memcpy(), ratio_column("numpy", "numpy", "memcpy"),
             ratio_column("torch", "torch", "memcpy"), over_numpy, over_torch},
            [=](const measurements& rows) {
                print_summary("fraction of memcpy", fraction_of_memcpy(), rows);
                print_summary("lead over NumPy", over_numpy, rows);
                print_summary("lead over PyTorch", over_torch, rows);
                print_peer_wins({"numpy", "torch"}, rows);
            }};
}

suite python_tiny_suite(arena& memory, const interpreter& python) {
    const column given = ratio_column("ratio", "numpy", "opslib");
    const column allocated = ratio_column("new_ratio", "numpy_new", "opslib_new");
    return {
        "python_tiny",
        "time per call of opslib.copy(view, out=out) and np.copyto(out, view), then of "
        "opslib.copy(view) and np.ascontiguousarray(view); ratios are opslib's time over NumPy's",
        read_table("tiny"),
        in_python(memory, python, {"opslib", "numpy", "opslib_new", "numpy_new"}),
        {nanosecond_column("opslib"), nanosecond_column("numpy"), given,
         nanosecond_column("opslib_new"), nanosecond_column("numpy_new"), allocated},
        [=](const measurements& rows) {
            print_cost_summary("time over np.copyto's", given, rows);
            print_cost_summary("time over np.ascontiguousarray's", allocated, rows);
        }};
}

}  // namespace bench
