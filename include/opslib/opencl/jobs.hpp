// The launches of a call, and enqueueing them on operands that have no byte in common.
#pragma once

#include <bit>

#include <opslib/opencl/launcher.hpp>
#include <opslib/opencl/lent_buffers.hpp>
#include <opslib/opencl/print.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Members throw what OpenCL reports.
class jobs {
public:
    // The launcher must outlive this.
    jobs(const launcher& tools, const checked_call& call)
        : tools_(tools), keeps_all_(call.pipelines() == 1 && call.first().is_linear()) {}

    void add(const task& given) {
        const pipeline& whole = given.origin;
        if (outcome_) outcome_ = tools_.check(whole);
        if (!outcome_) return;
        if (given.kind == action::convert && given.work.padding != 0) {
            nest work = given.work;
            add_job({action::zero, whole, split_off_padding(work)});
        }
        if (tasks_ == 0 && whole.scatters()) add_claims(given);
        add_job(given);
        ++tasks_;
    }

    // Uploads the constants, and makes room for claims.
    status finish() {
        if (!outcome_) return outcome_;
        if (packed_.failed()) return no_memory;
        if (const list_view bytes = pool_.bytes(); !bytes.empty())
            constants_ = {tools_.kernels->context(), bytes.size(),
                          CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          const_cast<std::byte*>(bytes.data())};
        pool_ = {};
        if (claim_bytes_ == 0 || claims_.allocate(tools_.kernels->context(), {claim_bytes_}))
            return {};
        return {errc::out_of_memory,
                "the {} bytes that keep the slices of equal indices apart were not to be had",
                claim_bytes_};
    }

    std::string_view kernel_of(std::size_t task_number) const {
        std::string_view name;
        for (const job& each : jobs_)
            if (each.task == task_number) name = each.main->name;
        return name;
    }

    // Calls `emit` for the launches on operands whose addresses are multiples of `alignment`.
    void for_each_launch(index_t alignment, callback<void(const launch&)> emit) const {
        for (const launch& next : claiming_) emit(next);
        for (const job& each : jobs_) for_each_launch(each, alignment, emit);
    }

    std::string text() const {
        std::string lines;
        for_each_launch(widest_word, [&](const launch& next) { lines += text_of_launch(next); });
        return lines;
    }

    // Builds what was not foreseen before the first write.
    void enqueue(sequence& order, callback<location(std::size_t)> location_of) const {
        const auto source_of = [&](const job& each) {
            if (each.kind == action::zero) return location();
            return each.constant < 0 ? location_of(each.source)
                                     : location{constants_.get(), each.constant};
        };
        for (const job& each : jobs_) {
            const index_t alignment =
                std::min(source_of(each).alignment, location_of(each.destination).alignment);
            if (alignment < each.least_built)
                for_each_launch(each, alignment, [](const launch&) {});
        }
        const auto enqueue_all = [&](cl_mem claims) {
            for (const job& each : jobs_) {
                further_operands by{each.picks() ? location_of(each.source + 1) : location(),
                                    claims};
                for (std::size_t k = 0; k < each.scale_tensors; ++k)
                    by.scales[k] = location_of(each.source + 1 + k) + each.lowest_scale[k];
                if (&each == jobs_.data())
                    for (const launch& next : claiming_) enqueue(order, each, next, {}, by, {});
                enqueue(order, each, source_of(each), by, location_of(each.destination));
            }
        };
        if (claim_bytes_ == 0) return enqueue_all(nullptr);
        claims_.lend(order, [&](const lent_buffers::set& lent) { enqueue_all(lent[0].get()); });
    }

private:
    static constexpr std::size_t alignment_count = std::bit_width(as_size(widest_word));

    struct job {
        action kind;
        std::size_t task;
        std::size_t source;
        std::size_t destination;
        const function_set* functions;
        const kernel* main = &reference::entry;
        index_t least_built = widest_word;  // the least alignment whose programs are built
        index_t count = 0;                  // of the elements that its pipeline may write
        index_use indices = index_use::none;
        bool converts = false;  // unless it is the reference's
        std::size_t scale_tensors = 0;
        index_t lowest_scale[2] = {};  // in bytes
        // Positions in the buffer of constants.
        index_t constant = -1;  // unless it reads the source
        index_t record = 0;     // the first `table_field`, or what the reference takes
        // Positions in `packed_`: of its nest, then of its launches for each alignment, from the
        // widest down, and of their end.
        std::size_t packed_at[alignment_count + 2] = {};

        bool picks() const { return indices != index_use::none; }
    };

    struct further_operands {
        location indices;
        cl_mem claims;            // may be null
        location scales[2] = {};  // and zero points, at their lowest elements

        cl_uint has_claims() const { return claims ? 1 : 0; }
    };

    // Once for all of a scatter's tasks, so that the same slices win in each.
    void add_claims(const task& first) {
        claim_bytes_ = claim_count(first.origin) * claim_bytes;
        if (claim_bytes_ == 0 || first.kind != action::pick) return;
        for_each_claiming_piece(first, tools_.choice.limits, [&](const piece& part) {
            claiming_.push_back(tools_.built_launch(part, tools_.kernels->functions()));
        });
    }

    void add_job(const task& given) {
        const pipeline& whole = given.origin;
        job& made = jobs_.emplace_back(
            job{given.kind, tasks_, whole.source, whole.destination, &tools_.functions_for(given)});
        made.count = whole.dst.count == 0 ? 0 : whole.count;
        made.converts = given.kind == action::convert || given.picks_convert;
        if (whole.picks() && (given.kind == action::pick || given.kind == action::per_element))
            made.indices = use_of(whole.pick);
        if (made.converts ? takes_scales(whole, given.with_tables->first_step)
                          : given.kind == action::per_element && whole.scaling) {
            for (const auto& [placed, type] :
                 list_view(whole.scaling->tensors, whole.scaling->count))
                made.lowest_scale[made.scale_tensors++] = placed.lowest * size_of(type);
        }
        if (given.kind == action::per_element) {
            made.functions->get(reference::entry, {.indices = made.indices});
            made.record = pool_.add_record(whole);
            return;
        }
        packer put{packed_};
        made.packed_at[0] = packed_.size();
        if (made.converts) {
            made.record = pool_.add_fields(whole, given.with_tables->first_step);
        } else if (given.kind == action::pick) {
            put(picking_nest(given), format_of(whole));
        } else {
            const nest work = launcher::moving_nest(given);
            if (work.writes_zeros) made.kind = action::zero;
            put(work);
        }
        if (!given.constant.empty() && made.kind != action::zero)
            made.constant = pool_.add(given.constant.data(), given.constant.size());

        const device_limits& limits = tools_.choice.limits;
        if (!tools_.runs_once)
            made.least_built = alignment_of(whole.element_size | whole.output_size);
        std::size_t* position = made.packed_at + 1;
        index_t heaviest = 0;
        for (index_t alignment = widest_word; alignment >= made.least_built; alignment /= 2) {
            *position++ = packed_.size();
            launcher::for_each_piece(given, alignment, limits, [&](const piece& part) {
                const launch next = tools_.built_launch(part, *made.functions);
                if (keeps(made, alignment)) put(next);
                const index_t weight = launcher::weight_of(given, part);
                if (alignment != widest_word || weight <= heaviest) return;
                heaviest = weight;
                made.main = next.chosen;
            });
        }
        *position = packed_.size();
    }

    bool keeps(const job& each, index_t alignment) const {
        return alignment >= (keeps_all_ ? each.least_built : widest_word);
    }

    // Alignment decides how wide the accesses can be. What was not kept is planned as it comes.
    void for_each_launch(const job& each, index_t alignment,
                         callback<void(const launch&)> emit) const {
        if (each.kind == action::per_element) return;
        if (keeps(each, alignment)) {
            const std::size_t* const at =
                each.packed_at + 1 + std::countr_zero(as_size(widest_word / alignment));
            launch next;
            for (unpacker take{packed_.data() + at[0]}; take.next != packed_.data() + at[1];) {
                take(next);
                emit(next);
            }
            return;
        }
        const device_limits& limits = tools_.choice.limits;
        const auto plan = [&](const piece& part) {
            emit(tools_.built_launch(part, *each.functions));
        };
        unpacker take{packed_.data() + each.packed_at[0]};
        if (each.converts) {
            for_each_launch(each, widest_word, [&](const launch& aligned) {
                piece work = aligned.work;
                work.base = {alignment, alignment};
                plan(work);
            });
        } else if (each.kind == action::pick) {
            table_nest rows;
            index_format format;
            take(rows, format);
            for_each_picking_piece(rows, format, {alignment, alignment}, limits, plan);
        } else {
            nest work;
            take(work);
            for_each_moving_piece(work, {alignment, alignment}, limits, plan);
        }
    }

    void enqueue(sequence& order, const job& each, const location& src, const further_operands& by,
                 const location& dst) const {
        for_each_launch(each, std::min(src.alignment, dst.alignment),
                        [&](const launch& next) { enqueue(order, each, next, src, by, dst); });
        if (each.kind != action::per_element) return;
        const auto with = [&](const auto&... more) {
            each.functions->get(reference::entry, {.indices = each.indices})
                .enqueue_items(order, tools_.choice.limits, each.count, src, dst, constants_.get(),
                               each.record, more...);
        };
        if (each.scale_tensors != 0)
            return with(by.scales[0].memory, by.scales[0].offset, by.scales[1].memory,
                        by.scales[1].offset);
        if (!each.picks()) return with();
        for (const cl_uint claiming : {1U, 0U})
            if (by.claims || claiming == 0)
                with(by.indices.memory, by.indices.offset, by.claims, by.has_claims(), claiming);
    }

    void enqueue(sequence& order, const job& each, const launch& next, const location& src,
                 const further_operands& by, const location& dst) const {
        const auto with = [&](const auto&... more) {
            const device_limits& limits = tools_.choice.limits;
            if (each.scale_tensors != 0)
                next.function->enqueue(order, limits, next, src, dst, constants_.get(), each.record,
                                       by.scales[0].memory, by.scales[0].offset,
                                       by.scales[1].memory, by.scales[1].offset);
            else if (next.work.converts())
                next.function->enqueue(order, limits, next, src, dst, more..., constants_.get(),
                                       each.record);
            else
                next.function->enqueue(order, limits, next, src, dst, more...);
        };
        if (!each.picks()) return with();
        with(by.indices.memory, by.indices.offset, by.claims, by.has_claims());
    }

    const launcher& tools_;
    bool keeps_all_;  // the launches of every alignment that is built, and not only the widest
    std::size_t tasks_ = 0;
    status outcome_;
    std::vector<job> jobs_;
    packed_bytes packed_;
    constant_pool pool_;  // until `finish`
    compute::buffer constants_;
    index_t claim_bytes_ = 0;
    std::vector<launch> claiming_;  // before a tuned scatter's jobs
    mutable lent_buffers claims_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
