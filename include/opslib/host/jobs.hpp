// The jobs of a call on host memory, and running them on operands that have no byte in common.
#pragma once

#include <opslib/call/checked_call.hpp>
#include <opslib/cpu/job_text.hpp>
#include <opslib/host/kernels.hpp>
#include <opslib/host/recent_jobs.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A template, so that a file with only direct calls compiles none of it.
template <class Kernels>
class host_jobs {
public:
    // The kernels and the call must outlive this.
    host_jobs(const Kernels& kernels, const checked_call& call)
        : kernels_(kernels),
          bytes_(call.bytes_written()),
          level_(residence_of(bytes_)),
          side_(call.destinations == 1 ? shared_side::destination : shared_side::source),
          pipelines_(call.pipelines()),
          store_(call.first()) {}

    // For the stages of a chain, whose pieces are much alike.
    host_jobs(const Kernels& kernels, const pipeline& whole)
        : kernels_(kernels),
          bytes_(0),
          level_(residence::core),
          side_(shared_side::destination),
          pipelines_(as_size(max_index)),
          store_(whole) {}

    // Jobs that were added together.
    struct group {
        std::size_t first = 0;
        std::size_t end = 0;
    };

    // For the call's only pipeline, before its tasks are added.
    status choose_way(const pipeline& only, task_budget& budget) {
        return kernels_.choose_way ? kernels_.choose_way(kernels_, only, budget, staged_)
                                   : status();
    }

    // Where the bytes of the next tasks will be.
    void place(residence level) { level_ = level; }

    OPSLIB_PLANNING void add(const task& given) {
        if (is_narrow_border(given) && !is_left_to_forced(given)) return add_row_by_row(given);
        binding on{tasks_++, given.origin.source, given.origin.destination};
        on.is_ordered = given.nibbles() != nibbles_written::both;
        if (!given.constant.empty())
            on.constant = store_.keep_copy(given.constant.data(), given.constant.size()).data();
        // The borders of sliding windows lie in the cache lines of the rest.
        in_bands_ |= tasks_ > 1 && level_ != residence::core && slides_over_steps(given.origin);
        if (can_weave(given)) {
            nest_view work(given.work);
            work.loops = store_.keep_copy(work.loops.data(), work.loops.size());
            waiting_.push_back({work, on});
            return;
        }
        // Each writes a part of the same cache lines.
        in_bands_ |= given.kind == action::convert && (pipelines_ > 1 || tasks_ > 1) &&
                     given.work.loops.size() > 1 &&
                     given.work.loops[0].extent * given.work.element < 4096;
        add_alone(given, on);
    }

    // Weaves the nests that abut, and gives each of the others its own kernel.
    OPSLIB_PLANNING group end_group() {
        if (store_.failed()) return {};
        // In a detour, each pipeline has a destination of its own.
        const auto shared_operand = [&](const waiting& each) {
            return side_ == shared_side::source ? each.on.source : each.on.destination;
        };
        const auto is_before = [&](const waiting& a, const waiting& b) {
            if (shared_operand(a) != shared_operand(b))
                return shared_operand(a) < shared_operand(b);
            return offset_on(side_, a.work) < offset_on(side_, b.work);
        };
        std::make_heap(waiting_.begin(), waiting_.end(), is_before);
        std::sort_heap(waiting_.begin(), waiting_.end(), is_before);
        const pipeline unused;
        for (const waiting *first = waiting_.begin(), *end = first; first != waiting_.end();
             first = end) {
            index_t row_bytes = row_form(first->work, side_).bytes;
            for (++end; end != waiting_.end() && as_size(end - first) < weave::max_nests; ++end) {
                const index_t more = row_form(end->work, side_).bytes;
                if (row_bytes + more > weave::max_row_bytes ||
                    shared_operand(*end) != shared_operand(*first) ||
                    !abut(end[-1].work, end->work, side_))
                    break;
                row_bytes += more;
            }
            if (end - first > 1)
                add_weave({first, as_size(end - first)}, row_bytes);
            else
                add_alone({action::move, unused, plain_nest(first->work)}, first->on);
        }
        waiting_.truncate(0);
        return {std::exchange(grouped_, jobs_.size()), jobs_.size()};
    }

    OPSLIB_PLANNING status finish() {
        end_group();
        const bool failed = waiting_.failed() || store_.failed() || jobs_.failed();
        waiting_ = {};
        recent_ = {};
        return failed ? no_memory : status();
    }

    // The last of its jobs, as an earlier one writes only padding.
    std::string_view kernel_of(std::size_t task_number) const {
        if (staged_) return stages_name;
        std::string_view name;
        for (const bound_job& each : jobs_)
            for (const binding& on : each.on)
                if (on.task == task_number) name = each.prepared->kernel_name;
        return name;
    }

    std::string text() const { return (staged_ ? staged_->text() : std::string()) + text(all()); }

    std::string text(group some) const {
        std::string lines;
        for (const auto& [prepared, on] : jobs_in(some)) {
            if (prepared->work.element != 0)
                lines += text_of_job(*prepared);
            else if (prepared->kernel_name != reference_kernel && on.size() > 1)
                lines += text_of_weave(*prepared);
            else if (staged_)
                lines.append("\n  ").append(prepared->kernel_name);
        }
        return lines;
    }

    // Null unless one job, on one thread, does all the work of a call with two operands.
    const job* only_job() const {
        const bool alone = jobs_.size() == 1 && !staged_ && !kernels_.threads.executor;
        return alone && jobs_[0].prepared->run && !jobs_[0].on[0].constant ? jobs_[0].prepared
                                                                           : nullptr;
    }

    using address_list = callback<std::byte*(std::size_t)>;

    void run(address_list address_of) const {
        // Pieces may read more than they use, which in place another may be writing.
        if (staged_ && address_of(0) != address_of(1) &&
            staged_->try_to_run(address_of(0), address_of(1)))
            return;
        if (!kernels_.threads.executor && !in_bands_) return run(address_of, 0, 1);
        share_out(kernels_.threads, bytes_, [&](index_t share, index_t shares) {
            // Jobs that share cache lines take turns, but none for a mere few lines.
            const index_t band_bytes = std::max<index_t>(128, as_index(tasks_)) << 10;
            const index_t bands = in_bands_ ? divide_up(bytes_ / shares, band_bytes) : 1;
            for (index_t band = share * bands; band < (share + 1) * bands; ++band)
                run(address_of, band, shares * bands);
        });
    }

    // Runs one of `shares` equal parts of everything.
    void run(address_list address_of, index_t share, index_t shares) const {
        run(all(), address_of, share, shares);
    }

    void run(group some, address_list address_of, index_t share, index_t shares) const {
        const std::byte* from[job::max_pairs];
        std::byte* to[job::max_pairs];
        index_t turn = 0;
        for (const auto& [prepared, on] : jobs_in(some)) {
            // Jobs of few units would all fall to the same shares.
            const index_t own = prepared->units < shares ? (share + turn++) % shares : share;
            index_t first = share_start(prepared->units, own, shares);
            index_t last = share_start(prepared->units, own + 1, shares);
            if (on[0].is_ordered) first = 0, last = share == 0 ? prepared->units : 0;
            if (first == last) continue;
            for (std::size_t i = 0; i < on.size(); ++i) {
                from[i] = on[i].constant ? on[i].constant : address_of(on[i].source);
                to[i] = address_of(on[i].destination);
            }
            if (prepared->run_jointly)
                prepared->run_jointly(*prepared, from, to, first, last);
            else
                prepared->run(*prepared, from[0] + (on[0].src_shift + prepared->work.src_offset),
                              to[0] + (on[0].dst_shift + prepared->work.dst_offset), first, last);
        }
    }

private:
    struct binding {
        std::size_t task = 0;
        std::size_t source = 0;
        std::size_t destination = 0;
        const std::byte* constant = nullptr;  // in place of the source
        // From the task that a shared job was made for.
        index_t src_shift = 0;
        index_t dst_shift = 0;
        bool is_ordered = false;  // all such jobs go to the first share
    };

    struct bound_job {
        const job* prepared;
        list_view<const binding> on;
    };

    struct waiting {
        nest_view work;
        binding on;
    };

    struct shared_jobs : counted, recent_jobs {};

    group all() const { return {0, jobs_.size()}; }
    list_view<const bound_job> jobs_in(group some) const {
        return {jobs_.data() + some.first, some.end - some.first};
    }

    static bool is_narrow_border(const task& given) {
        const nest& work = given.work;
        return given.kind == action::constant && work.padding == 0 && work.loops.size() > 1 &&
               work.loops[0].dst == work.element &&
               work.loops[0].extent * work.element <= cache_line;
    }

    // A kernel that a plan would choose for its rows may be unable to take the border as it is.
    OPSLIB_PLANNING bool is_left_to_forced(const task& border) const {
        if (!kernels_.forces(family::moving)) return kernels_.forced != nullptr;
        job trial;
        start_job(level_, kernels_.movers(is_worth_planning(border)), border.work, trial);
        return kernels_.forced->rate(trial) < cannot;
    }

    // Makes each row of the border one element.
    OPSLIB_PLANNING void add_row_by_row(const task& given) {
        nest work = given.work;
        const std::size_t size = as_size(work.element);
        work.element *= given.work.loops[0].extent;
        erase(work.loops, 0);
        std::byte row[cache_line];
        for (std::size_t i = 0; i < as_size(work.element); ++i) row[i] = given.constant[i % size];
        add({action::constant, given.origin, work, nullptr, {row, as_size(work.element)}});
    }

    bool can_weave(const task& given) const {
        return (given.kind == action::move || given.kind == action::constant) &&
               !kernels_[family::weaving].empty() &&
               (!kernels_.forced || kernels_.forces(family::weaving)) && given.work.padding == 0 &&
               row_form(nest_view(given.work), side_).is_short() &&
               (level_ == residence::core || kernels_.forced || reads_rows_in_order(given.work));
    }

    void bind(const job* prepared, list_view<const binding> on) {
        if (prepared) jobs_.push_back({prepared, store_.keep_copy(on.data(), on.size())});
    }

    OPSLIB_PLANNING void add_alone(const task& given, binding on) {
        constexpr std::size_t few_pipelines = 8;
        // A move with padding may take two jobs.
        const bool may_share = pipelines_ > few_pipelines && given.kind != action::per_element &&
                               !on.is_ordered &&
                               (given.work.padding == 0 || given.kind == action::convert);
        if (may_share && !recent_) recent_ = share_new<shared_jobs>();
        recent_jobs::entry* const like =
            may_share && recent_ ? &recent_->find(given, level_) : nullptr;
        if (like && like->made) {
            on.src_shift = given.work.src_offset - like->src_offset;
            on.dst_shift = given.work.dst_offset - like->dst_offset;
            return bind(at_own_tables(*like, given), {&on, 1});
        }
        // Indices, scales and zero points are further sources.
        const binding all[] = {
            on, {on.task, on.source + 1, on.destination}, {on.task, on.source + 2, on.destination}};
        prepare(given, [&](const job& made) {
            const job* const kept = store_.keep(made);
            if (like) like->made = kept;
            bind(kept, {all, made.run_jointly ? given.origin.sources() : 1});
        });
    }

    // The job of a like task, or a copy of it that starts where this one does in the tables.
    OPSLIB_PLANNING const job* at_own_tables(const recent_jobs::entry& like, const task& given) {
        if (!given.with_tables || store_.failed()) return like.made;
        const index_t* const own = given.with_tables->table_offset;
        if (std::equal(own, own + max_tables, like.table_offset)) return like.made;
        job* const copy = store_.keep(*like.made);
        for (std::size_t k = 0; copy && k < max_tables; ++k)
            copy->notes<conversion_start>().origin.table[k] += own[k] - like.table_offset[k];
        return copy;
    }

    // A border is not, nor is the pass that stands in for stages.
    bool is_worth_planning(const task& given) const {
        const index_t all = given.origin.count * given.origin.output_size;
        return !staged_ && given.bytes() >= std::min<index_t>(all / 4, 64 << 10);
    }

    void prepare(const task& given, job_sink emit) {
        const kernel_choice movers = kernels_.movers(is_worth_planning(given));
        const list_view<const family> able = host_kernels::families_for(given.kind);
        if (able[0] == family::moving) return for_each_job(given.work, level_, movers, emit);
        job made;
        start_job(level_, movers, given.work, made);
        made.start_notes<request>() = {&given, &store_, &movers, kernels_.passes,
                                       kernels_[family::converting]};
        for (const family next : able) {
            const kernel* const forced = kernels_.forces(next) ? kernels_.forced : nullptr;
            if (const kernel* const chosen = best_kernel({kernels_[next], forced, true}, made)) {
                prepare_job(*chosen, made);
                return emit(made);
            }
        }
        store_.fail();  // the budget admits only tasks that have a kernel
    }

    // A weave is slow to start on a plane of rows, so a low one trades places with the next loop if
    // the cache holds both.
    void lengthen_planes(nest_view& work) {
        const list_view<const loop> rows = row_form(work, side_).rows;
        if (rows.size() < 2 || rows[0].extent >= 16 || rows[1].extent <= 2 * rows[0].extent ||
            rows[1].extent * magnitude(side_ == shared_side::source ? rows[1].src : rows[1].dst) >
                256 << 10)
            return;
        loop* const loops = store_.keep<loop>(work.loops.size());
        if (!loops) return;
        loop* const end = std::copy(work.loops.begin(), work.loops.end(), loops);
        std::swap(*(end - rows.size()), *(end - rows.size() + 1));
        work.loops = {loops, work.loops.size()};
    }

    void add_weave(list_view<const waiting> members, index_t row_bytes) {
        nest_view* const nests = store_.keep<nest_view>(members.size());
        binding* const on = store_.keep<binding>(members.size());
        if (!nests || !on) return;
        bool has_one_source = true;
        for (std::size_t i = 0; i < members.size(); ++i) {
            nests[i] = members[i].work;
            lengthen_planes(nests[i]);
            on[i] = members[i].on;
            has_one_source &= on[i].source == on[0].source;
        }
        job made;
        start_job(level_, {}, nest(), made);
        made.start_notes<weave>() = {nests, members.size(), side_, row_bytes, has_one_source};
        prepare_job(kernels_[family::weaving][0], made);
        jobs_.push_back({store_.keep(made), {on, members.size()}});
        in_bands_ |= level_ != residence::core;
    }

    const Kernels& kernels_;
    index_t bytes_;
    residence level_;
    shared_side side_;
    std::size_t pipelines_;
    std::size_t tasks_ = 0;
    bool in_bands_ = false;
    job_store store_;
    heap_list<bound_job> jobs_;
    shared<staged_run> staged_;
    // Until `finish`.
    std::size_t grouped_ = 0;
    heap_list<waiting> waiting_;
    shared<shared_jobs> recent_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
