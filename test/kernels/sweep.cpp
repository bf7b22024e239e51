#include "kernels/sweep.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include <opslib/cpu/selection.hpp>
#include <opslib/cpu/workers.hpp>
#include <opslib/lower/linear.hpp>

namespace opslib::test {
namespace {

using detail::as_index;
using detail::as_size;
using detail::cannot;
using detail::job;
using detail::residence;

constexpr std::size_t margin = 128;

detail::transfer transfer_of(const move_case& move, std::size_t element_size) {
    detail::transfer call;
    with_null_call<std::byte>(move, [&](const auto&... given) {
        return detail::describe(given..., call);
    }).check();
    call.element_size = as_index(element_size);
    return call;
}

bool holds_marker(std::span<const std::byte> bytes) {
    return bytes.empty() ||
           (bytes[0] == marker && same_bytes(bytes.first(bytes.size() - 1), bytes.subspan(1)));
}

// Adds the bytes that are not the marker to `merged`. Returns whether it had none of them yet.
bool merge_stretch(std::span<const std::byte> written, std::span<std::byte> merged) {
    if (holds_marker(written)) return true;
    if (holds_marker(merged)) {
        std::memcpy(merged.data(), written.data(), written.size());
        return true;
    }
    unsigned char clashes = 0;
    for (std::size_t i = 0; i < written.size(); ++i) {
        const std::byte next = written[i];
        const std::byte known = merged[i];
        clashes |= static_cast<unsigned char>(int{next != marker} & int{known != marker});
        merged[i] = next ^ known ^ marker;
    }
    return clashes == 0;
}

// The same by stretches, most of which one share writes alone.
bool merge(std::span<const std::byte> written, std::span<std::byte> merged) {
    constexpr std::size_t stretch = 1024;
    for (std::size_t at = 0; at < written.size(); at += stretch) {
        const std::size_t size = std::min(stretch, written.size() - at);
        if (!merge_stretch(written.subspan(at, size), merged.subspan(at, size))) return false;
    }
    return true;
}

}  // namespace

std::span<const sweep::condition> sweep::conditions() {
    static const std::vector<condition> all = [] {
        std::vector<condition> listed;
        for (const detail::tuning& row : detail::tunings) {
            const std::string tuned = ", tuned for " + std::string(row.name) + ',';
            listed.push_back({"in one core's caches" + tuned, residence::core, row.in_core});
            listed.push_back({"in the last cache" + tuned, residence::shared, row.in_cache});
            listed.push_back({"in memory" + tuned, residence::memory, row.in_memory});
        }
        return listed;
    }();
    return all;
}

sweep::sweep(std::size_t capacity)
    : sources_(capacity + 2 * margin), destinations_(capacity + 3 * margin) {}

void sweep::check(const move_case& move, const mover& calls, bool all_conditions) {
    check_runner(move, calls,
                 [&](const std::byte* src, std::byte* dst) { return calls.run(move, src, dst); });
    for (const std::string_view kernel : calls.kernels_for(move))
        if (kernel != "reference" || !move.sources.empty())
            check_everywhere("a plan with " + std::string(kernel), calls.plan(move, kernel));

    const std::span all = conditions();
    for (const detail::kernel& kernel : calls.kernels)
        for (const condition& given : all_conditions ? all : all.subspan(roll(all.size()), 1))
            check_jobs(kernel, given);
}

void sweep::check_best(const move_case& move, const mover& calls) {
    check_runner(move, calls,
                 [&](const std::byte* src, std::byte* dst) { return calls.run(move, src, dst); });
    check_everywhere("the best plan", calls.plan(move, calls.kernels_for(move).front()));
}

void sweep::check_runner(const move_case& move, const mover& calls, const runner& call) {
    start(move, calls);
    check_everywhere("the direct call", call);
}

void sweep::start(const move_case& move, const mover& calls) {
    move_ = &move;
    calls_ = &calls;
    if (const std::size_t bytes = as_size(move.src.storage) * calls.element_size;
        pattern_.size() <= bytes) {
        pattern_.resize(bytes + bytes / 4 + 1);
        fill_pattern(pattern_);
    }
    if (!move.sources.empty()) {
        expected_ = expected_bytes(move, pattern_, calls.element_size);
    } else {
        expected_.assign(as_size(move.dst.storage) * calls.element_size, marker);
        calls.plan(move, "reference")(pattern_.data(), expected_.data()).check();
    }
}

void sweep::place(placement where) {
    const std::size_t src_bytes = as_size(move_->src.storage) * calls_->element_size;
    const std::size_t dst_bytes = expected_.size();
    if (where == placement::source_first) {
        src_ = sources_.front(src_bytes);
        around_dst_ = destinations_.back(dst_bytes + margin);
        dst_ = around_dst_.last(dst_bytes);
    } else if (where == placement::source_last) {
        src_ = sources_.back(src_bytes);
        around_dst_ = destinations_.front(dst_bytes + margin);
        dst_ = around_dst_.first(dst_bytes);
    } else {
        // Kernels peel to the cache line, so try what malloc gives as well as any byte.
        const std::size_t unit = std::size_t{1} << 2 * roll(3);
        src_ = sources_.front(src_bytes + roll(64) / unit * unit).last(src_bytes);
        around_dst_ = destinations_.front(dst_bytes + 3 * margin);
        dst_ = around_dst_.subspan(margin + roll(64) / unit * unit, dst_bytes);
    }
    std::memcpy(src_.data(), pattern_.data(), src_bytes);
}

void sweep::check_everywhere(const std::string& how, const runner& call) {
    for (const placement where :
         {placement::source_first, placement::source_last, placement::misaligned}) {
        place(where);
        clear_destination();
        if (const status moved = call(src_.data(), dst_.data()); !moved) fail(how, moved.message());
        compare(how, dst_);
    }
}

// Nests that `forced` cannot run go to the best kernel, as they do in a plan.
void sweep::check_jobs(const detail::kernel& forced, const condition& given) {
    const detail::transfer call = transfer_of(*move_, calls_->element_size);
    const detail::kernel_choice choice{calls_->kernels, &forced, roll(2) == 0};
    std::deque<job> jobs;
    bool runs_any = false;
    const auto add_job = [&](const detail::nest& work) {
        job task;
        detail::start_job(given.level, choice, work, task);
        task.policy = given.policy;
        if (work.padding != 0 && forced.rate(task) == cannot) return false;
        runs_any |= forced.rate(task) < cannot;
        jobs.emplace_back(task, work);
        return true;
    };
    detail::lower(call, [&](detail::nest& work) {
        return add_job(work) || (add_job(detail::split_off_padding(work)) && add_job(work));
    });
    if (!runs_any) return;
    exercised_.insert(forced.name);

    const index_t shares = as_index(1 + roll(5));
    const std::string how = std::string(forced.name) + ' ' + given.name + " in " +
                            std::to_string(shares) + " shares" + (choice.reused ? ", reused" : "");
    for (job& task : jobs) detail::prepare_job(*detail::best_kernel(choice, task), task);
    place(static_cast<placement>(std::min<std::size_t>(roll(4), 2)));
    check_shares(how, jobs, shares);
}

// No source byte is the marker, so running a share alone shows which bytes it writes.
void sweep::check_shares(const std::string& how, const std::deque<job>& jobs, index_t shares) {
    std::vector<std::byte> merged(dst_.size(), marker);
    for (index_t share = 0; share < shares; ++share) {
        clear_destination();
        for (const job& task : jobs)
            detail::run_share(
                task, src_.data() + move_->src.origin * as_index(calls_->element_size),
                dst_.data() + move_->dst.origin * as_index(calls_->element_size), share, shares);
        check_margins(how);
        if (!merge(dst_, merged)) fail(how, "two shares write the same byte");
    }
    compare(how, merged);
}

void sweep::clear_destination() {
    std::memset(around_dst_.data(), static_cast<int>(marker), around_dst_.size());
}

void sweep::check_margins(const std::string& how) const {
    if (!holds_marker({around_dst_.begin(), dst_.begin()}) ||
        !holds_marker({dst_.end(), around_dst_.end()}))
        fail(how, "bytes outside the destination were written");
}

void sweep::compare(const std::string& how, std::span<const std::byte> written) const {
    check_margins(how);
    if (same_bytes(written, expected_)) return;
    const auto [found, wanted] = std::mismatch(written.begin(), written.end(), expected_.begin());
    fail(how, "byte " + std::to_string(found - written.begin()) + " of " +
                  std::to_string(written.size()) +
                  (*found == marker    ? " was not written"
                   : *wanted == marker ? " should have been left alone"
                                       : " is wrong"));
}

void sweep::fail(const std::string& how, const std::string& what) const {
    const auto in_line = [](std::span<const std::byte> bytes) {
        return std::to_string(reinterpret_cast<std::uintptr_t>(bytes.data()) % 64);
    };
    throw std::runtime_error(how + ", " + in_line(src_) + " and " + in_line(dst_) +
                             " bytes into a line: " + what);
}

}  // namespace opslib::test
