// Finding good slabs for a permutation: the innermost part of the source that its first pass
// rearranges at a time, and that of the destination for its last.
#pragma once

#include <opslib/host/in_place/cycles.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

// Some steps of one loop, with all the loops inside it on one side.
struct slab {
    index_t stride;  // of that loop; 0 for a slab of one element
    index_t steps;

    // How many steps of a loop it has, by that loop's stride on its side.
    index_t steps_of(index_t extent, index_t given) const {
        if (magnitude(given) == stride) return steps;
        return magnitude(given) < stride ? extent : 1;
    }
};

// What two slabs make of one loop.
struct loop_split {
    index_t in_source;
    index_t in_destination;
    index_t inner;  // the steps before the cut; all, if there is none
    index_t kept;   // the steps that fill whole slabs

    OPSLIB_PLANNING loop_split(const loop& level, const slab& source, const slab& destination)
        : in_source(source.steps_of(level.extent, level.src)),
          in_destination(destination.steps_of(level.extent, level.dst)),
          inner(std::min(in_source == 1 ? level.extent : in_source,
                         in_destination == 1 ? level.extent : in_destination)),
          kept(inner == level.extent ? inner : round_down(level.extent, inner)) {}

    bool has_one_cut(const loop& level) const {
        const index_t most = std::max(in_source, in_destination);
        return most == 1 || most == inner || most == level.extent;
    }
};

struct slab_choice {
    slab source;
    slab destination;
    bool turns_first;  // the runs take the destination's order in the first pass, not in the last
    pass_end lags;     // the pass with slabs too large for a buffer in the cache
    cost time;         // in copies of the tensor, without the work of rearranging in the cache
};

using slab_choices = inline_list<slab_choice, 32>;

// The factors of its estimates are fitted to random permutations on Zen 5.
class slab_search {
public:
    // The nest is dense on both sides, and sorted by its source.
    slab_search(const pass_planning& tools, const table_nest& work, index_t most_bytes)
        : tools_(tools), work_(work), bytes_(work.bytes()), most_bytes_(most_bytes) {}

    // The quickest first.
    OPSLIB_PLANNING slab_choices run() {
        const slab_list sources = list(&loop::src), destinations = list(&loop::dst);
        for (const slab& source : sources)
            for (const slab& destination : destinations) rate(source, destination);
        return best_;
    }

private:
    using slab_list = inline_list<slab, 64>;

    // About one for each power of two.
    OPSLIB_PLANNING slab_list list(index_t loop::*side) const {
        slab_list found;
        found.push_back({0, 1});
        for (const loop& level : work_.loops) {
            const index_t stride = magnitude(level.*side);
            for (index_t about = 2; about / 2 < level.extent; about *= 2) {
                const index_t steps =
                    about < level.extent ? steps_near(about, level.extent) : level.extent;
                if (steps * stride > most_bytes_) break;
                if (steps * stride >= tools_.limits.least_slice / 4)
                    found.push_back({stride, steps});
            }
        }
        return found;
    }

    // Those that leave least over, and then are the roundest, for the kernels' tiles.
    OPSLIB_PLANNING static index_t steps_near(index_t about, index_t extent) {
        constexpr index_t most_tried = 64;
        const auto badness = [&](index_t steps) {
            const index_t rest = extent % steps;
            return (rest == 0 ? 0 : 8 + rest / divide_up(extent, 1024)) + (steps % 4 != 0) +
                   (steps % 16 != 0);
        };
        // Of the steps and the number of slabs, the smaller has fewer values to try.
        const bool by_count = extent / about < about;
        const index_t least = about - about / 4, most = about + (about - 1) / 2;
        const index_t first = by_count ? divide_up(extent, most) : least;
        const index_t last = std::min(by_count ? extent / least : most, first + most_tried);
        index_t best = about, least_badness = badness(about);
        for (index_t i = first; i <= last; ++i) {
            const index_t steps = by_count ? extent / i : i;
            if (const index_t bad = badness(steps); bad < least_badness) {
                best = steps;
                least_badness = bad;
            }
        }
        return best;
    }

    // Of a pass that rearranges slabs, in `room` bytes.
    OPSLIB_PLANNING cost slab_time(index_t slab_bytes, bool lags, index_t room) const {
        cost time = lags ? 1.05 : 0.95;
        for (index_t fits = tools_.limits.piece * (lags ? 24 : 1); fits < slab_bytes;
             fits += fits / 2 + 1)
            time += 0.12;
        const index_t workers = std::clamp<index_t>(room / slab_bytes, 1, tools_.threads);
        // Scratch memory may be new to the process, and is then slow to touch.
        return time / as_cost(lags ? tools_.threads : workers) +
               as_cost(slab_bytes * (lags ? 1 : workers)) / as_cost(bytes_) / 2;
    }

    OPSLIB_PLANNING void rate(const slab& of_source, const slab& of_destination) {
        const index_t size = work_.element;
        index_t source = size, destination = size, run = size, kept = size;
        for (const loop& level : work_.loops) {
            const loop_split split(level, of_source, of_destination);
            if (!split.has_one_cut(level)) return;
            source *= std::min(split.in_source, split.kept);
            destination *= std::min(split.in_destination, split.kept);
            run *= std::min({split.in_source, split.in_destination, split.kept});
            kept *= split.kept;
        }
        const index_t followers = cycles::workers_for(tools_, run);
        const index_t for_cycles = followers * cycles::room_for(tools_, run, kept / run);
        const index_t larger = std::max(source, destination);
        pass_end lags = source > destination ? pass_end::first : pass_end::last;
        if (larger <= 4 * tools_.limits.piece || larger == run || larger == kept)
            lags = pass_end::none;

        const index_t aside = bytes_ - kept;
        const index_t room = most_bytes_ - aside - (lags == pass_end::none ? 0 : larger);
        const index_t buffered = lags == pass_end::none ? larger : std::min(source, destination);
        const index_t excess = std::max(buffered == size ? 0 : buffered, for_cycles) - room;
        cost time = 6 * as_cost(aside) / as_cost(bytes_);
        if (run != kept)
            time += (0.75 + 0.35 * as_cost(tools_.limits.least_slice) / as_cost(run)) /
                    as_cost(followers);
        // The least excess wins where nothing fits, which takes limits far below the usual.
        if (excess > 0) time = 1e6 + as_cost(excess);

        const cost first = slab_time(source, lags == pass_end::first, room);
        const cost last = slab_time(destination, lags == pass_end::last, room);
        // A slab that is one run need not be rearranged, but may have gaps to close or open.
        const cost idle = aside == 0 ? 0 : 0.85 / as_cost(tools_.threads);
        if (run != source)
            keep({of_source, of_destination, true, lags,
                  time + first + (run == destination ? idle : last)});
        if (run != destination || run == source)
            keep({of_source, of_destination, false, lags,
                  time + (run == source ? idle : first) + (destination == size ? idle : last)});
    }

    OPSLIB_PLANNING void keep(const slab_choice& next) {
        const std::size_t before = best_.size();
        best_.push_back(next);
        if (best_.size() == before && next.time >= best_.back().time) return;
        best_.back() = next;
        sort_loops(best_.begin(), best_.end(), [](const slab_choice& each) { return each.time; });
    }

    const pass_planning& tools_;
    const table_nest& work_;
    index_t bytes_;
    index_t most_bytes_;
    slab_choices best_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
