// The launches of a call, and enqueueing them on operands that have no byte in common.
#pragma once

#include <bit>

#include <opslib/opencl/launcher.hpp>
#include <opslib/opencl/print.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Members throw what OpenCL reports.
class jobs {
public:
    // The launcher must outlive this.
    jobs(const launcher& tools, const checked_call& call)
        : tools_(tools),
          least_alignment_(call.pipelines() == 1 && call.first().is_linear() ? 1 : widest_word) {}

    void add(const task& given) {
        const result<shared_functions> functions =
            outcome_ ? tools_.functions_for(given) : outcome_;
        outcome_ = functions.error();
        if (!outcome_) return;
        const pipeline& whole = given.origin;
        if (given.kind == action::convert && given.work.padding != 0) {
            nest work = given.work;
            add_job({action::zero, whole, split_off_padding(work)}, {});
        }
        add_job(given, *functions);
        ++tasks_;
    }

    // Uploads the constants.
    status finish() {
        if (!outcome_) return outcome_;
        if (packed_.failed()) return no_memory;
        if (const list_view bytes = pool_.bytes(); !bytes.empty())
            constants_ = {tools_.kernels->context(), bytes.size(),
                          CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          const_cast<std::byte*>(bytes.data())};
        pool_ = {};
        return {};
    }

    std::string_view kernel_of(std::size_t task_number) const {
        std::string_view name;
        for (const job& each : jobs_)
            if (each.task == task_number) name = each.main ? each.main->name : reference_kernel;
        return name;
    }

    // Calls `emit` for the launches on operands whose addresses are multiples of `alignment`.
    void for_each_launch(index_t alignment, callback<void(const launch&)> emit) const {
        for (const job& each : jobs_) for_each_launch(each, {alignment, alignment}, emit);
    }

    std::string text() const {
        std::string lines;
        for_each_launch(widest_word, [&](const launch& next) { lines += text_of_launch(next); });
        return lines;
    }

    void enqueue(sequence& order, callback<location(std::size_t)> location_of) const {
        for (const job& each : jobs_) {
            const location src = each.kind == action::zero ? location()
                                 : each.constant < 0       ? location_of(each.source)
                                                     : location{constants_.get(), each.constant};
            enqueue(order, each, src, each.gathers() ? location_of(each.source + 1) : location(),
                    location_of(each.destination));
        }
    }

private:
    static constexpr std::size_t alignment_count = std::bit_width(as_size(widest_word));

    struct job {
        action kind;
        std::size_t task;
        std::size_t source;
        std::size_t destination;
        shared_functions functions;    // null for the moving kernels
        const kernel* main = nullptr;  // null for the reference
        index_t count = 0;             // of its pipeline
        index_format format = {};      // for a gather
        // Positions in the buffer of constants.
        index_t constant = -1;  // unless it reads the source
        index_t record = 0;     // the first `table_field`, or what the reference takes
        // Positions in `packed_`: of its nest, then of its launches for each alignment, from the
        // widest down, and of their end.
        std::size_t packed_at[alignment_count + 2] = {};

        bool gathers() const { return format.size != 0; }
    };

    void add_job(const task& given, const shared_functions& functions) {
        const pipeline& whole = given.origin;
        job& made =
            jobs_.emplace_back(job{given.kind, tasks_, whole.source, whole.destination, functions});
        made.count = whole.count;
        if (functions && whole.gathers()) made.format = format_of(whole);
        if (given.kind == action::per_element) {
            made.record = pool_.add_record(whole);
            return;
        }
        packer put{packed_};
        made.packed_at[0] = packed_.size();
        if (given.kind == action::convert) {
            const std::size_t skipped = signature_of(whole).size() -
                                        signature_of(whole, given.with_tables->first_step).size();
            made.record = pool_.add_fields(whole) + as_index(skipped * sizeof(table_field));
        } else if (given.kind == action::pick) {
            put(for_every_index(whole, given.work));
        } else {
            const nest work = launcher::moving_nest(given);
            if (work.writes_zeros) made.kind = action::zero;
            put(work);
        }
        if (!given.constant.empty() && made.kind != action::zero)
            made.constant = pool_.add(given.constant.data(), given.constant.size());

        const kernel_choice choice = tools_.choice_within(functions);
        if (const std::optional<piece> main = launcher::main_piece(given, choice.limits))
            made.main = &best_kernel(choice, *main);
        std::size_t* position = made.packed_at + 1;
        for (index_t alignment = widest_word; alignment >= least_alignment_; alignment /= 2) {
            *position++ = packed_.size();
            launcher::for_each_piece(given, alignment, choice.limits,
                                     [&](const piece& part) { put(launch_of(part, choice)); });
        }
        *position = packed_.size();
    }

    // Alignment decides how wide the words can be. What was not foreseen is planned as it comes.
    void for_each_launch(const job& each, alignments base,
                         callback<void(const launch&)> emit) const {
        if (each.kind == action::per_element) return;
        const index_t alignment =
            each.kind == action::convert ? widest_word : std::min(base.src, base.dst);
        if (alignment >= least_alignment_) {
            const std::size_t* const at =
                each.packed_at + 1 + std::countr_zero(as_size(widest_word / alignment));
            launch next;
            for (unpacker take{packed_.data() + at[0]}; take.next != packed_.data() + at[1];) {
                take(next);
                emit(next);
            }
            return;
        }
        const kernel_choice choice = tools_.choice_within(each.functions);
        const auto plan = [&](const piece& part) { emit(launch_of(part, choice)); };
        unpacker take{packed_.data() + each.packed_at[0]};
        if (each.kind == action::pick) {
            table_nest rows;
            take(rows);
            for_each_picking_piece(rows, {base.src | each.format.stride, base.dst}, choice.limits,
                                   plan);
        } else {
            nest work;
            take(work);
            for_each_moving_piece(work, base, choice.limits, plan);
        }
    }

    void enqueue(sequence& order, const job& each, const location& src, const location& indices,
                 const location& dst) const {
        const device_limits limits = tools_.choice_within(each.functions).limits;
        const auto by_reference = [&](const auto&... more) {
            (*each.functions)[0].enqueue_items(order, limits, each.count, src, dst, more...,
                                               constants_.get(), each.record);
        };
        if (each.kind == action::per_element)
            return each.gathers() ? by_reference(indices.memory, indices.offset, each.format)
                                  : by_reference();
        for_each_launch(each, {src.alignment, dst.alignment}, [&](const launch& next) {
            const auto with = [&](const device_function& function, const auto&... more) {
                function.enqueue(order, limits, next, src, dst, more...);
            };
            const index_t first = static_cast<std::int32_t>(next.work.table_offset);
            if (each.gathers())
                with((*each.functions)[gather_function(next)], indices.memory,
                     indices.offset + first * each.format.size, each.format);
            else if (each.functions)
                with((*each.functions)[converting_function(next)], constants_.get(), each.record);
            else
                with(tools_.kernels->moving_function(next));
        });
    }

    const launcher& tools_;
    index_t least_alignment_;  // for which launches are kept
    std::size_t tasks_ = 0;
    status outcome_;
    std::vector<job> jobs_;
    packed_bytes packed_;
    constant_pool pool_;  // until `finish`
    compute::buffer constants_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
