// Every decision about a call, on any device, and running it.
#pragma once

#include <string>
#include <vector>

#include <opslib/core/printer.hpp>
#include <opslib/lower/tasks.hpp>
#include <opslib/schedule/apart.hpp>
#include <opslib/schedule/detour.hpp>
#include <opslib/schedule/device.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Immutable once made, and safe to run from many threads.
// NOLINTBEGIN(modernize-use-override): only the base of the host has virtual functions
template <class Device>
class schedule final : public Device::schedule_base {
    using submission = typename Device::submission;
    using location = typename submission::location;

public:
    using address = typename Device::address;

    // `others` lowers the pipelines that are not linear. `wanted` names a kernel, or is empty.
    OPSLIB_PLANNING static result<shared<schedule>> make(const result<Device>& device,
                                                         checked_call&& call, lowering* others,
                                                         std::string_view wanted) {
        const std::string_view& op = call.op;
        if (!device) return blame(device.error(), op);
        Device chosen = *device;
        const std::string_view forced = wanted.empty() ? wanted : chosen.force(wanted);
        constexpr const char* unknown_kernel =
            "this backend has no kernel of the requested name: kernels_for lists them";
        if (forced != wanted) return blame(status(errc::unsupported, unknown_kernel), op);
        shared<schedule> made;
        const status planned = Device::guard([&] {
            if (!call.failed()) made = share_new<schedule>(chosen, std::move(call), others);
            return made ? made->prepare(forced) : no_memory;
        });
        if (!planned) return blame(planned, op);
        return made;
    }

    schedule(const Device& device, checked_call&& call, lowering* others)
        : device_(device),
          call_(std::move(call)),
          others_(others),
          jobs_(device_, call_),
          room_(call_.destinations) {}

    const checked_call& call() const { return call_; }
    // Null if there were too many to keep.
    const typename Device::jobs* jobs() const { return replans_ ? nullptr : &jobs_; }

    // Of the task that writes the most bytes.
    std::string_view kernel_name() const { return kernel_name_; }

    status run(std::size_t sources, std::size_t destinations,
               address_list<Device> addresses) const {
        if (const status valid = check_counts(sources, destinations); !valid) return valid;
        return device_.submit(call_.op, addresses, [&](submission& work) { return run(work); });
    }

    template <class Queue = Device>
    result<typename Queue::event> enqueue(std::size_t sources, std::size_t destinations,
                                          address_list<Device> addresses,
                                          const typename Queue::wait_list& after) const {
        if (const status valid = check_counts(sources, destinations); !valid) return valid;
        return device_.enqueue(
            call_.op, addresses, [&](submission& work) { return run(work); }, &after);
    }

    status run(submission& work) const {
        if (const status valid = check(work); !valid) return valid;
        const pipeline& first = call_.first();
        if (collides(work)) {
            if (!is_in_place(work)) return run_overlapping(work);
            if (!first.pairs) {  // every element is where it belongs
                if (first.pads())
                    work.move(padding_of(first.dst, first.output_size), work.at(0), work.at(1));
                return {};
            }
        }
        if (replans_)
            work.move(first, work.at(0), work.at(1));
        else
            work.run(jobs_, [&](std::size_t number) { return work.at(number); });
        return {};
    }

    // On the host. It plans an overlap as a run would, and counts what that allocates.
    OPSLIB_PLANNING std::size_t scratch_bytes(std::size_t sources, std::size_t destinations,
                                              address_list<Device> addresses) const {
        std::size_t bytes = 0;
        submission work(device_, addresses);
        work.rehearse(bytes);
        if (!check_counts(sources, destinations) || !work.resolve(call_.operands()) ||
            !collides(work) || is_in_place(work))
            return 0;
        const std::size_t before = allocated_so_far;
        return run_overlapping(work) ? bytes + (allocated_so_far - before) : ~std::size_t{0};
    }

    // The kernels that can run the main task of a call with one pipeline, or all of that pipeline.
    result<std::vector<std::string_view>> kernels() const {
        // A growing vector, or `std::find`, would leave code for the linker to share between
        // instruction sets.
        std::string_view names[64] = {kernel_name_};
        std::size_t count = 1;
        const auto list = [&](const task& next) {
            device_.kernels_for(next, call_, [&](std::string_view name) {
                for (const std::string_view known : list_view(names, count))
                    if (known == name) return;
                names[count++] = name;
            });
        };
        const status listed = Device::guard([&] {
            std::size_t number = 0;
            for_each_task([&](const task& next) {
                if (number++ == main_task_) list(next);
            });
            if (main_task_ != no_task) list({action::per_element, call_.first(), nest()});
            return status();
        });
        if (!listed) return blame(listed, call_.op);
        return std::vector<std::string_view>(names, names + count);
    }

    OPSLIB_TEXT std::string text() const {
        std::string sources, destinations;
        call_.for_each_pipeline([&](const pipeline& next) {
            list_shape(sources, call_.sources, next.src);
            list_shape(destinations, call_.destinations, next.dst);
        });
        std::string lines(call_.op);
        if (call_.sources != 0) lines.append(" from ").append(sources);
        if (call_.first().picks())
            lines.append(" along axis ").append(std::to_string(call_.first().pick.axis));
        lines.append(" to ").append(destinations).append(", kernel ").append(kernel_name_);
        lines += jobs_.text();
        return replans_ ? lines + "\n  and too many more to keep: each run plans them anew" : lines;
    }

private:
    static constexpr std::size_t no_task = ~std::size_t{0};
    // Only odd blocks on several axes give a linear call more.
    static constexpr std::size_t most_kept_tasks = 128;

    // A side with one tensor lists it once.
    OPSLIB_TEXT static void list_shape(std::string& all, std::size_t count,
                                       const geometry& tensor) {
        if (count > 1 && !all.empty()) all += ", ";
        if (count > 1 || all.empty()) all += opslib::to_string(tensor.extents());
    }

    bool for_each_task(task_sink emit) const {
        const auto budget_for = [&](const pipeline& next) {
            return &next == &call_.first() ? first_budget_ : device_.budget_for(next);
        };
        return detail::for_each_task(call_, others_, budget_for, emit);
    }

    status prepare(std::string_view forced) {
        const pipeline& first = call_.first();
        in_place_ = call_.pipelines() == 1 && !first.scaling;
        first_budget_ = device_.budget_for(first);
        if constexpr (requires { jobs_.choose_way(first, first_budget_); })
            if (call_.pipelines() == 1 && !jobs_.choose_way(first, first_budget_)) return no_memory;
        const bool may_replan = in_place_ && first.is_linear() && first.has_blocks();
        std::size_t count = 0;
        index_t most = 0;
        const bool whole = for_each_task([&](const task& next) {
            if (next.kind != action::zero && next.bytes() > most) {
                most = next.bytes();
                main_task_ = count;
            }
            in_place_ &= next.in_place || next.kind == action::zero;
            ++count;
            if (!may_replan) jobs_.add(next);
        });
        replans_ = may_replan && count > most_kept_tasks;
        if (std::size_t number = 0; may_replan)
            for_each_task([&](const task& next) {
                if (number++ == main_task_ || !replans_) jobs_.add(next);
            });
        if (!whole || room_.failed()) return no_memory;
        if (const status finished = jobs_.finish(); !finished) return finished;
        if (main_task_ == no_task) return {};
        kernel_name_ = jobs_.kernel_of(replans_ ? 0 : main_task_);
        if (forced.empty() || forced == kernel_name_) return {};
        const char* const advice =
            call_.pipelines() == 1 && !first.picks()
                ? "the kernel '{text}' cannot run these shapes: kernels_for lists those that can"
                : "the kernel '{text}' cannot run these shapes: 'reference' always can";
        return with_text(status(errc::unsupported, advice), forced.data());
    }

    status check_counts(std::size_t sources, std::size_t destinations) const {
        const auto miscounted = [&](const char* side, std::size_t planned, std::size_t given) {
            const status wrong(errc::invalid_argument,
                               "the plan is for {} {text}, but was given {}", planned, given);
            return blame(with_text(wrong, side), call_.op);
        };
        if (sources != call_.sources) return miscounted("sources", call_.sources, sources);
        if (destinations != call_.destinations)
            return miscounted("destinations", call_.destinations, destinations);
        return {};
    }

    status check(submission& work) const {
        if (const status found = work.resolve(call_.operands()); !found) return found;
        if (call_.first().picks()) return work.check_indices(call_.first(), work.at(1));
        if (call_.destinations == 1) return {};
        return room_.check_apart(call_.operands().from(call_.sources), [&](std::size_t i) {
            return work.position_of(work.at(call_.sources + i));
        });
    }

    bool collides(const submission& work) const {
        if constexpr (requires { jobs_.reads_before_writing(); })
            if (jobs_.reads_before_writing()) return false;
        const list_view<const operand> all = call_.operands();
        for (std::size_t written = call_.sources; written < all.size(); ++written) {
            const position there = work.position_of(work.at(written));
            for (std::size_t read = 0; read < call_.sources; ++read)
                if (may_collide(all[read], work.position_of(work.at(read)), all[written], there))
                    return true;
        }
        return false;
    }

    bool is_in_place(const submission& work) const {
        return in_place_ &&
               work.position_of(work.at(0)).offset == work.position_of(work.at(1)).offset;
    }

    OPSLIB_PLANNING status run_overlapping(submission& work) const {
        if constexpr (requires { work.run_in_place(call_.first(), others_); }) {
            if (call_.sources == 1 && call_.destinations == 1) {
                const result<bool> done = work.run_in_place(call_.first(), others_);
                if (!done || *done) return done.error();
            }
        }
        return run_by_detour(work);
    }

    // Whatever can fail comes before the first write to a destination.
    OPSLIB_PLANNING status run_by_detour(submission& work) const {
        index_t bytes = 0;
        if (!call_.for_each_pipeline(
                [&](const pipeline& next) { take_room(next, bytes, [](index_t) {}); }))
            return no_memory;
        const result<location> scratch = work.allocate(bytes);
        if (!scratch) return scratch.error();
        typename Device::jobs aside(device_, call_);
        detour way(call_, [&](const pipeline& next) {
            detail::for_each_task(next, others_, device_.budget_for(next),
                                  [&](const task& each) { aside.add(each); });
        });
        if (way.failed) return no_memory;
        if (const status finished = aside.finish(); !finished) return finished;
        if constexpr (requires { work.is_rehearsal(); })
            if (work.is_rehearsal()) return {};

        const std::size_t operands = call_.operands().size();
        const auto location_of = [&](std::size_t number) {
            return number < operands ? work.at(number) : *scratch + way.starts[number - operands];
        };
        const auto for_each_move = [&](const packed_bytes& moves, auto member) {
            transfer next;
            std::size_t from = 0, to = 0;
            for (unpacker take{moves.data()}; take.next != moves.end();) {
                take(next, from, to);
                (work.*member)(next, location_of(from), location_of(to));
            }
        };
        if constexpr (requires { &submission::prepare_move; })
            for_each_move(way.last_moves, &submission::prepare_move);
        for_each_move(way.first_moves, &submission::move);
        work.run(aside, location_of);
        for_each_move(way.last_moves, &submission::move);
        return {};
    }

    Device device_;
    checked_call call_;
    lowering* others_;
    typename Device::jobs jobs_;
    sorting_room room_;
    task_budget first_budget_{};
    std::size_t main_task_ = no_task;
    std::string_view kernel_name_ = reference_kernel;
    bool in_place_ = false;  // if its source and destination start together
    bool replans_ = false;   // keeps only its main task, and lowers anew at each run
};
// NOLINTEND(modernize-use-override)

}  // namespace opslib::detail::inline OPSLIB_ISA
