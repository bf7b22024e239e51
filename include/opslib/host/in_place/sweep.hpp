// One pass over a tensor, piece by piece, each through a buffer. That is safe where no piece writes
// what a later one reads.
#pragma once

#include <opslib/host/in_place/planning.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

class sweep {
public:
    struct request {
        index_t read_size;         // of an element of the source
        const converter* convert;  // null for a move
        index_t most_slab;         // of the loops that no piece may cut; 0 allows none
        index_t most_bytes;        // of all the buffers
    };

    // False if there is no such order of pieces. A nest that leaves all as it is needs no piece.
    OPSLIB_PLANNING bool plan(pass_planning& tools, table_nest work, request asked) {
        if (!asked.convert) {
            simplify(work);
            if (work.src_offset == work.dst_offset && moves_nothing(work)) return true;
            // So that a piece may end within an element.
            work.loops.push_back(
                {{work.element / tools.granule(), tools.granule(), tools.granule()}, {}});
            work.element = asked.read_size = tools.granule();
        }
        sort_by_source(work);
        std::size_t inner = 0;
        index_t bytes = work.element;
        for (; !find_direction(work, asked.read_size, inner); bytes *= work.loops[inner++].extent)
            if (inner == work.loops.size()) return false;
        if (inner != 0 && bytes > asked.most_slab) return false;

        // A conversion that narrows reads more than its buffer holds.
        const index_t wanted = tools.limits.piece / divide_up(asked.read_size, work.element);
        work.loops.push_back({{1, 0, 0}, {}});
        while (inner + 1 < work.loops.size() && bytes * work.loops[inner].extent <= wanted)
            bytes *= work.loops[inner++].extent;
        const table_loop cut = work.loops[inner];
        const index_t steps = steps_per_piece(cut.extent, bytes, wanted);
        work.loops[inner] = scaled(cut, steps);
        work.loops[inner].extent = along_ = divide_up(cut.extent, steps);
        outer_ = tools.memory.keep_copy(&work.loops[inner], work.loops.size() - inner);
        pieces_ = work.count() / (bytes / work.element);
        buffer_bytes_ = round_up(bytes * steps, cache_line);
        // Threads that must wait for each other gain nothing on a tensor in the cache.
        threads_ = std::clamp<index_t>(is_local_ ? pieces_ : pieces_ / 24, 1, tools.threads);
        workers_ = std::clamp<index_t>(asked.most_bytes / buffer_bytes_, 1, threads_);
        converts_ = asked.convert != nullptr;
        if (tools.memory.failed()) return true;

        resize(work.loops, inner + 1);
        work.loops[inner] = cut;
        work.loops[inner].extent = steps;
        whole_.measure(work, asked.read_size);
        last_ = whole_;
        const piece first = piece_at(0), final = piece_at(pieces_ - 1);
        const bool may_go_directly = is_clear(first, first) || is_clear(final, final);
        whole_.prepare(tools, work, asked.convert, may_go_directly);
        last_ = whole_;
        if (cut.extent % steps == 0) return true;
        work.loops[inner].extent = cut.extent % steps;
        last_.measure(work, asked.read_size);
        last_.prepare(tools, work, asked.convert, may_go_directly);
        return true;
    }

    index_t scratch_bytes() const { return workers_ * buffer_bytes_; }

    OPSLIB_PLANNING void run(const pass_memory& on) const {
        if (pieces_ == 0) return;
        if (!is_local_) return run_in_rounds(on);
        on.on_workers(workers_, [&](index_t worker) {
            for (index_t i = share_start(pieces_, worker, workers_);
                 i < share_start(pieces_, worker + 1, workers_); ++i) {
                load(i, on, worker);
                store(i, on, worker);
            }
        });
    }

private:
    // The jobs of the pieces of one size.
    struct piece_shape {
        reach read{};
        reach written{};
        const job* load = nullptr;
        const job* store = nullptr;
        const job* direct = nullptr;  // without the buffer

        OPSLIB_PLANNING void measure(const table_nest& work, index_t read_size) {
            read = {work.src_offset, work.src_offset + read_size};
            written = {work.dst_offset, work.dst_offset + work.element};
            for (const loop& level : work.loops) {
                read.add(level.extent, level.src);
                written.add(level.extent, level.dst);
            }
        }

        OPSLIB_PLANNING void prepare(pass_planning& tools, table_nest work,
                                     const converter* convert, bool may_go_directly) {
            const auto job_for = [&](residence where) {
                return convert ? (*convert)(work, where)
                               : tools.prepare_move(plain_nest(work), where);
            };
            if (may_go_directly) direct = job_for(tools.level);
            // The kernels rearrange faster from the buffer than from memory.
            const residence level = std::min(residence_of(work.bytes()), residence::shared);
            store = tools.prepare_move(stop_halfway(work, 0), level);
            load = job_for(residence::shared);
        }
    };

    struct piece {
        table_offsets at;
        const piece_shape& jobs;
    };

    static bool moves_nothing(const table_nest& work) {
        for (const loop& level : work.loops)
            if (level.src != level.dst) return false;
        return true;
    }

    // The pieces are about equal. Many steps are rounded, so that they make whole cache lines.
    static index_t steps_per_piece(index_t extent, index_t bytes, index_t wanted) {
        const index_t steps =
            divide_up(extent, divide_up(extent, std::max<index_t>(wanted / bytes, 1)));
        return steps > 4 * cache_line && steps < extent ? round_down(steps, cache_line) : steps;
    }

    // Whether the loops from `inner` on can go one way or the other, around pieces that hold all of
    // the loops before. Going forwards, no piece's writes may end later than its reads; going
    // backwards, none may start earlier.
    OPSLIB_PLANNING bool find_direction(const table_nest& work, index_t read_size,
                                        std::size_t inner) {
        reach read{work.src_offset, work.src_offset + read_size};
        reach written{work.dst_offset, work.dst_offset + work.element};
        for (const loop& level : list_view(work.loops).first(inner)) {
            read.add(level.extent, level.src);
            written.add(level.extent, level.dst);
        }
        // How far the writes get ahead of the reads at most, and how far behind.
        reach lead{written.lowest - read.lowest, written.end - read.end};
        for (const loop& level : list_view(work.loops).from(inner)) {
            if (level.src < read.end - read.lowest) return false;
            read.add(level.extent, level.src);
            lead.add(level.extent, level.dst - level.src);
        }
        const bool forwards = lead.end <= 0, backwards = lead.lowest >= 0;
        goes_back_ = !forwards;
        is_local_ = forwards && backwards;
        return forwards || backwards;
    }

    // By its turn in the sweep.
    OPSLIB_PLANNING piece piece_at(index_t turn) const {
        const index_t number = goes_back_ ? pieces_ - 1 - turn : turn;
        return {table_odometer(outer_, number), number % along_ == along_ - 1 ? last_ : whole_};
    }

    // Whether one piece's writes stay clear of all that is read from another piece on.
    bool is_clear(const piece& writer, const piece& reader) const {
        if (goes_back_)
            return writer.at.dst + writer.jobs.written.lowest >=
                   reader.at.src + reader.jobs.read.end;
        return writer.at.dst + writer.jobs.written.end <= reader.at.src + reader.jobs.read.lowest;
    }

    // Runs a job that reads a piece of the source.
    OPSLIB_PLANNING void read(const job& task, const piece& next, const std::byte* tensor,
                              std::byte* to) const {
        if (!converts_) return run_share(task, tensor + next.at.src, to, 0, 1);
        alignas(job) std::byte room[sizeof(job)];
        job& moved = *task.keep_at(room);
        for (std::size_t k = 0; k < max_tables; ++k)
            moved.notes<conversion_start>().origin.table[k] += next.at.table[k];
        run_share(moved, tensor + next.at.src, to, 0, 1);
    }

    OPSLIB_PLANNING void load(index_t turn, const pass_memory& on, index_t worker) const {
        const piece next = piece_at(turn);
        read(*next.jobs.load, next, on.tensor, on.scratch + worker * buffer_bytes_);
    }

    OPSLIB_PLANNING void store(index_t turn, const pass_memory& on, index_t worker) const {
        const piece next = piece_at(turn);
        run_share(*next.jobs.store, on.scratch + worker * buffer_bytes_, on.tensor + next.at.dst, 0,
                  1);
    }

    // In a round, each worker stores the piece that it loaded in the one before, and loads another.
    // Pieces that write nothing which is still to be read need no buffer, and no order.
    OPSLIB_PLANNING void run_in_rounds(const pass_memory& on) const {
        index_t first_held = 0, held = 0;
        for (index_t first = 0; first < pieces_ || held != 0;) {
            index_t clear = 0;
            while (whole_.direct && first + clear < pieces_ &&
                   is_clear(piece_at(first + clear), piece_at(first)))
                ++clear;
            if (clear >= workers_) {
                const index_t shares = std::min(clear, threads_);
                on.on_workers(shares, [&](index_t share) {
                    for (index_t i = share_start(clear, share, shares);
                         i < share_start(clear, share + 1, shares); ++i) {
                        const piece next = piece_at(first + i);
                        read(*next.jobs.direct, next, on.tensor, on.tensor + next.at.dst);
                    }
                });
                first += clear;
                continue;
            }
            const index_t loaded = std::min(workers_, pieces_ - first);
            on.on_workers(std::max(held, loaded), [&](index_t worker) {
                if (worker < held) store(first_held + worker, on, worker);
                if (worker < loaded) load(first + worker, on, worker);
            });
            first_held = first;
            first += held = loaded;
        }
    }

    list_view<const table_loop> outer_;  // from piece to piece
    index_t along_ = 1;                  // the extent of the first, whose last piece may be short
    index_t pieces_ = 0;
    piece_shape whole_;
    piece_shape last_;
    index_t buffer_bytes_ = 0;
    index_t threads_ = 0;
    index_t workers_ = 0;  // the threads that have a buffer
    bool converts_ = false;
    bool goes_back_ = false;
    bool is_local_ = false;  // each piece writes only within what it reads
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
