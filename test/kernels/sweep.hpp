// Checks one case in every way that the library can be made to run it.
#pragma once

#include <deque>
#include <random>
#include <set>

#include "kernels/movers.hpp"
#include "support/guarded_buffer.hpp"

namespace opslib::test {

/// The checks throw `std::runtime_error`, naming the kernel and the first wrong byte.
/// The right answer is the case's own if it has one, else the reference's.
class sweep {
public:
    /// `capacity` bounds the bytes of a tensor.
    explicit sweep(std::size_t capacity = std::size_t{16} << 20);

    /// Runs the direct call and a plan for each of `kernels_for`. Then runs each kernel's jobs in
    /// shares, in one condition chosen at random or in all of them.
    void check(const move_case& move, const mover& calls, bool all_conditions = false);

    /// Runs the direct call and the best plan only.
    void check_best(const move_case& move, const mover& calls);

    /// Runs `call` with each tensor against each guard page, and once at odd addresses.
    void check_runner(const move_case& move, const mover& calls, const runner& call);

    /// The kernels whose jobs have run.
    const std::set<std::string_view>& exercised() const { return exercised_; }

private:
    enum class placement { source_first, source_last, misaligned };

    // Where jobs are told that their bytes are, under one row of the tunings.
    struct condition {
        std::string name;
        detail::residence level;
        detail::memory_policy policy;
    };
    static std::span<const condition> conditions();

    void start(const move_case& move, const mover& calls);
    void place(placement where);
    void check_everywhere(const std::string& how, const runner& call);
    void check_jobs(const detail::kernel& forced, const condition& given);
    void check_shares(const std::string& how, const std::deque<detail::job>& jobs, index_t shares);
    void check_margins(const std::string& how) const;
    void clear_destination();
    void compare(const std::string& how, std::span<const std::byte> written) const;
    [[noreturn]] void fail(const std::string& how, const std::string& what) const;
    std::size_t roll(std::size_t sides) { return dice_() % sides; }

    guarded_buffer sources_;
    guarded_buffer destinations_;
    std::vector<std::byte> pattern_;
    std::minstd_rand dice_;
    std::set<std::string_view> exercised_;

    const move_case* move_ = nullptr;
    const mover* calls_ = nullptr;
    std::vector<std::byte> expected_;
    std::span<std::byte> src_;
    std::span<std::byte> dst_;
    std::span<std::byte> around_dst_;  // with margins where there is no guard page
};

}  // namespace opslib::test
