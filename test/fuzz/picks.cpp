// Any gather or scatter, with any chain fused in, on any layouts and with any overlap: every way to
// run it against plain loops.
#include <map>

#include "fuzz/chain.hpp"
#include "fuzz/tuning.hpp"
#include "picks/trial.hpp"

namespace opslib::fuzz::picks {
namespace {

using test::pick_case;
using test::pick_kind;
using test::tensor_spec;

tensor_spec draw_spec(input& in, const shape& extents, bool is_written) {
    if (extents.rank() == 0 || extents.rank() > 26 || in.one_in(2))
        return tensor_spec::dense(extents);
    input nothing(nullptr, 0);
    const axes order = draw_order(in.one_in(2) ? in : nothing, extents.rank());
    const tensor_spec made =
        in.one_in(4)
            ? tensor_spec::with_tag(extents, to_string(draw_tag(in, order)))
            : tensor_spec::with_strides(extents, draw_strides(in, extents, order, is_written));
    return made.storage <= 3 * extents.count() + 2000 ? made : tensor_spec::dense(extents);
}

// It starts from the selection, since a scatter's is whatever its chain gives.
class case_builder {
public:
    case_builder(input& in, index_t most_elements) : in_(in), most_elements_(most_elements) {}

    pick_case build() && {
        made_.kind = in_.one_in(2) ? in_.pick({pick_kind::gather, pick_kind::scatter})
                                   : in_.pick(test::pick_kinds);
        made_.seed = as_size(in_.between(0, 65535));
        made_.distinct = in_.pick({INT32_MAX, 2, 7});
        const element_type& type = draw_listed_type(in_);
        shape start = draw_shape(in_, most_elements_, !in_.one_in(4));
        if (by_elements(made_.kind) && start.rank() == 0) start = {1};
        const drawn_chain chain = draw_chain({type, start, row_major{}});
        made_.operation = chain.whole;

        if (scatters(made_.kind)) {
            made_.src = {draw_spec(in_, start, false), type.number};
            made_.dst = {draw_spec(in_, draw_data(chain.extents), true), chain.type->number};
            made_.is_misshapen = chain.has(step_role::into) || chain.has(step_role::accumulate);
        } else {
            made_.src = {draw_spec(in_, draw_data(start), false), type.number};
            made_.dst = {draw_spec(in_, chain.destination, true), chain.type->number};
        }
        if (in_.one_in(16)) plant_bad_index();
        if (in_.one_in(6)) draw_overlap(chain.has(step_role::accumulate));
        if (chain.steps.empty() && in_.one_in(16)) lengthen_selection();
        return std::move(made_);
    }

private:
    drawn_chain draw_chain(const tensor& source) {
        const bool takes_op = !by_elements(made_.kind) && !by_tuples(made_.kind);
        const bool may_end_specially = !scatters(made_.kind) || in_.one_in(8);
        const index_t steps = takes_op ? in_.pick({1, 0, 1, 2, 2, 3, 5, 9}) : 0;
        return chain_builder(in_, source)
            .build({.steps = steps,
                    .most_elements = 2 * std::max(most_elements_, bulk_of(source.extents)),
                    .may_accumulate = may_end_specially,
                    .may_write_part = may_end_specially,
                    .starts_with_cast = steps > 0 && source.type->is_number() && in_.one_in(3)});
    }

    static index_t bulk_of(const shape& extents) {
        index_t product = 1;
        for (const index_t extent : extents) product *= std::max<index_t>(extent, 1);
        return product;
    }

    // Sets the axis and the indices, and gives a shape of the data that they select this from.
    shape draw_data(const shape& selection) {
        const index_t rank = std::ssize(selection);
        const bool is_elements = by_elements(made_.kind), is_tuples = by_tuples(made_.kind);
        // The axes of the selection from `first` to `last` are only those of the indices.
        const index_t first =
            made_.kind == pick_kind::scatter_nd ? 0 : in_.between(0, rank - is_elements);
        const index_t last =
            is_elements ? first + 1 : std::min(rank, first + in_.pick({1, 1, 2, 1, 0, 3}));
        const index_t chosen_axes = is_tuples ? in_.pick({1, 2, 2, 3, 4, 5}) : 1;

        std::vector<index_t> data(selection.begin(), selection.end());
        data.erase(data.begin() + first, data.begin() + last);
        for (index_t& extent : data)
            if (is_elements && bulk_of(data) < 2 * most_elements_ && in_.one_in(4)) ++extent;
        for (index_t i = 0; i < chosen_axes; ++i) {
            const index_t room = std::max<index_t>(8 * most_elements_ / bulk_of(data), 2);
            const index_t extent = in_.one_in(64) ? 0 : in_.pick({3, 1, 2, 5, 16, 37, 300, 70000});
            data.insert(data.begin() + first + i, std::min(extent, room));
        }

        shape indices = selection;
        if (!is_elements)
            indices =
                std::span(selection.begin() + (is_tuples ? 0 : first), selection.begin() + last);
        if (is_tuples) indices.push_back(chosen_axes);
        made_.indices = {draw_spec(in_, indices, false),
                         in_.pick({dtype::i64, dtype::i32, dtype::u32, dtype::u64})};
        made_.axis = first - (!is_tuples && in_.one_in(2) ? std::ssize(data) : 0);
        return data;
    }

    void plant_bad_index() {
        const index_t count = made_.indices.extents.count();
        if (count == 0) return;
        const index_t position = count - 1 - in_.between(0, std::min<index_t>(count - 1, 60000));
        const index_t extent = made_.oracle().extent_for(as_size(position));
        const bool is_signed = made_.indices.type == dtype::i32 || made_.indices.type == dtype::i64;
        made_.planted = {position, is_signed && in_.one_in(2)
                                       ? in_.pick<index_t>({-extent - 1, INT32_MIN})
                                       : in_.pick<index_t>({extent, INT32_MAX})};
    }

    // What is accumulated must be whole numbers of the source, or products might round.
    void draw_overlap(bool accumulates) {
        if (accumulates && made_.src.type != made_.dst.type) return;
        made_.overlap =
            accumulates || in_.one_in(2) ? test::pick_overlap::source : test::pick_overlap::indices;
        if (in_.one_in(3)) return;
        made_.shift = in_.between(-20, 20) * (accumulates ? 16 : in_.pick({1, 4, 16}));
    }

    void lengthen_selection() {
        test::pick_tensor& selection = scatters(made_.kind) ? made_.src : made_.dst;
        shape longer = selection.extents;
        if (longer.rank() == 0 || in_.one_in(4))
            longer.push_back(1);
        else
            ++longer[in_.below(longer.rank())];
        selection.lay_out(tensor_spec::dense(longer));
        made_.is_misshapen = true;
    }

    input& in_;
    index_t most_elements_;
    pick_case made_;
};

// By a hash of the input, as libFuzzer would otherwise breed the slow ones.
index_t most_elements_for(std::size_t hash) {
    if (hash % 1024 == 0) return 200'000;  // shared among threads
    if (hash % 16 == 1) return 8000;       // several tables of offsets
    return hash % 2 == 0 ? 1000 : 200;
}

// Printed as a run ends.
struct outcomes {
    std::map<std::string_view, int> counts;

    ~outcomes() {
        for (const auto& [name, count] : counts)
            std::fprintf(stderr, "%s: %d\n", std::string(name).c_str(), count);
    }
};

}  // namespace

void check(input& in) {
    static outcomes seen;
    static pick_case drawn;
    const std::size_t hash = in.hash();
    in.extend_with_noise();
    draw_tuning(in);
    drawn = case_builder(in, most_elements_for(hash)).build();
    subject.clear();
    complete_subject = [] { subject.insert(0, case_text(drawn) + '\n'); };
    const test::pick_report report = try_case(drawn);
    subject = report.fault;
    require(report.fault.empty(), "every status and every byte is the oracle's");
    complete_subject = nullptr;
    ++seen.counts[report.is_refused ? "refused" : report.kernel];
}

}  // namespace opslib::fuzz::picks
