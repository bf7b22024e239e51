// The tables on an OpenCL device, beside its own copy, the reference kernel and CLBlast.
#include <cstdio>
#include <filesystem>

#include <opslib/opencl.hpp>

#include "opencl/clblast.hpp"
#include "opencl/conversions.hpp"
#include "opencl/find_device.hpp"
#include "support/check.hpp"
#include "support/element_sizes.hpp"
#include "support/kernel_listing.hpp"
#include "support/operation.hpp"
#include "support/suite.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

namespace compute = boost::compute;
using opslib::detail::as_size;

constexpr const char* usage =
    R"(Usage: bench/run opencl [field | ttc57 | conversions | TABLE.tsv]... [OPTION]...

Times the tables (field and ttc57 if none is named) or conversions on an OpenCL device.
)";

constexpr const char* legend =
    "clEnqueueCopyBuffer in GB/s of output; the others as fractions of it; then opslib's leads";

// The buffers of one problem at a time, and the contenders that use them.
class workbench {
public:
    workbench(const compute::device& device, std::string kernel, std::string left_out)
        : context_(device),
          queue_(context_, device),
          kernel_(std::move(kernel)),
          left_out_(std::move(left_out)) {}

    const compute::command_queue& queue() const { return queue_; }

    std::vector<contender> contenders(const problem& task) {
        reserve(task);
        std::vector<contender> all{copy(task), planned("opslib", task, kernel_)};
        if (left_out_ != "reference") all.push_back(planned("reference", task, "reference"));
        if (const auto call = clblast_call(task, queue_, src_.get(), dst_.get());
            call && left_out_ != "clblast" && !task.has_formats())
            all.push_back({"clblast", finished(queue_, call), checker(task), {}, true});
        // A first call may compile, which would leave a short case too few calls in each turn.
        if (task.dst_bytes <= 64 * mebibyte)
            for (const contender& entrant : all) entrant.run(1);
        return all;
    }

    backend_bench for_listing(const std::string& description) {
        return {description,
                [this](const problem& task) {
                    reserve(task);
                    return copy(task);
                },
                [this](const problem& task) { return able_kernels(task); },
                [this](const problem& task, const std::string& kernel) {
                    const contender entrant = planned(kernel, task, kernel);
                    entrant.run(1);  // may compile
                    return entrant;
                }};
    }

private:
    template <class Visit>
    void with_mapped(const compute::buffer& memory, cl_map_flags flags, index_t bytes,
                     const Visit& visit) {
        void* const first = queue_.enqueue_map_buffer(memory, flags, 0, as_size(bytes));
        visit(static_cast<std::byte*>(first));
        queue_.enqueue_unmap_buffer(memory, first).wait();
    }

    void reserve(const problem& task) {
        const index_t bytes = std::max(task.src_bytes, task.dst_bytes);
        if (bytes <= bytes_) return;
        bytes_ = 0;
        src_ = compute::buffer(context_, as_size(bytes));
        dst_ = compute::buffer(context_, as_size(bytes));
        with_mapped(src_, CL_MAP_WRITE_INVALIDATE_REGION, bytes,
                    [&](std::byte* first) { fill_source(first, bytes); });
        bytes_ = bytes;
    }

    decltype(contender::check) checker(const problem& task) {
        return [this, task](const std::function<void()>& run_once) {
            with_mapped(
                dst_, CL_MAP_WRITE_INVALIDATE_REGION, task.dst_bytes,
                [&](std::byte* first) { std::memset(first, marker, as_size(task.dst_bytes)); });
            run_once();
            bool right = false;
            with_mapped(dst_, CL_MAP_READ, task.dst_bytes,
                        [&](const std::byte* first) { right = is_output(task, first); });
            return right;
        };
    }

    contender copy(const problem& task) {
        const auto enqueue = [this, bytes = as_size(task.dst_bytes)] {
            queue_.enqueue_copy_buffer(src_, dst_, 0, 0, bytes);
        };
        return {"copy", finished(queue_, enqueue),
                checker(problem({"copy", "u8", std::to_string(task.dst_bytes)}))};
    }

    template <class Visitor>
    auto visit_views(const problem& task, const Visitor& visitor) {
        return visit_element_size(task.element_size, [&](auto size) {
            using element_type = element<size>;
            using opslib::any_layout, opslib::device_view;
            return visitor(device_view<const element_type, any_layout>(
                               src_, task.shape, any_layout_of(task.text.from)),
                           device_view<element_type, any_layout>(dst_, task.output.extents,
                                                                 any_layout_of(task.text.to)));
        });
    }

    std::vector<std::string> able_kernels(const problem& task) {
        return visit_views(task, [&](const auto& src, const auto& dst) {
            const auto able = *kernels_for(opslib::opencl(queue_), operation_of(task), src, dst);
            return std::vector<std::string>(able.begin(), able.end());
        });
    }

    contender planned(const std::string& name, const problem& task, std::string_view kernel) {
        return visit_views(task, [&](const auto& src, const auto& dst) -> contender {
            const auto plan =
                *make_plan(opslib::opencl(queue_), operation_of(task), src, dst, {kernel});
            return {name, finished(queue_, [=] { plan.run(src.data(), dst.data()).check(); }),
                    checker(task), std::string(plan.kernel_name())};
        });
    }

    compute::context context_;
    compute::command_queue queue_;
    std::string kernel_;
    std::string left_out_;
    compute::buffer src_;
    compute::buffer dst_;
    index_t bytes_ = 0;
};

suite table_suite(const std::string& name, workbench& device) {
    const column fraction = ratio_column("opslib", "opslib", "copy");
    const column over_reference = ratio_column("over_reference", "opslib", "reference");
    const column over_clblast = ratio_column("over_clblast", "opslib", "clblast");
    return {"opencl_" + std::filesystem::path(name).stem().string(),
            legend,
            read_table(name),
            [&device](const problem& task) { return device.contenders(task); },
            {speed_column("copy"), fraction, ratio_column("reference", "reference", "copy"),
             ratio_column("clblast", "clblast", "copy"), over_reference, over_clblast},
            [=](const measurements& rows) {
                print_summary("fraction of the device's copy", fraction, rows);
                print_summary("lead over the reference kernel", over_reference, rows);
                print_summary("lead over CLBlast", over_clblast, rows);
            }};
}

option device_option(std::string& wanted) {
    return text_option("--device", "TEXT", "a number, a part of a name, or gpu (a GPU if any)",
                       wanted);
}

compute::device announced_device(const std::string& wanted) {
    const std::optional<compute::device> device = opslib::test::find_device(wanted);
    if (!device) throw std::runtime_error("there is no OpenCL device");
    std::printf("%s, driver %s, %u compute units\n", opslib::test::description_of(*device).c_str(),
                device->driver_version().c_str(), device->compute_units());
    return *device;
}

bool list_device_kernels(int argc, char** argv) {
    std::string wanted;
    std::optional<workbench> bench;
    return list_kernels(argc, argv, {"opencl"}, {device_option(wanted)}, [&](const std::string&) {
        return bench.emplace(announced_device(wanted), "", "")
            .for_listing("opencl, where memcpy is the device's own copy");
    });
}

bool run(int argc, char** argv) {
    if (asks_for_kernels(argc, argv)) return list_device_kernels(argc, argv);
    run_settings settings;
    std::string wanted;
    std::string kernel;
    std::string left_out;
    std::vector<option> options = options_for(settings);
    options.insert(options.end(),
                   {device_option(wanted),
                    text_option("--kernel", "NAME", "force one of opslib's kernels", kernel),
                    text_option("--without", "NAME", "leave out reference or clblast", left_out)});
    std::vector<std::string> names = parse_command_line(argc, argv, usage, options);
    if (names.empty()) names = {"field", "ttc57"};
    if (!left_out.empty() && left_out != "reference" && left_out != "clblast")
        throw std::runtime_error("--without: " + in_quotes(left_out) +
                                 " is neither reference nor clblast");

    workbench bench(announced_device(wanted), kernel, left_out);
    std::vector<suite> suites;
    for (const std::string& name : names)
        suites.push_back(name == "conversions"
                             ? device_conversions(bench.queue(), kernel).as_suite()
                             : table_suite(name, bench));
    return run_suites(suites, settings);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    return bench::exit_code_of([&] { return bench::run(argc, argv); });
}
