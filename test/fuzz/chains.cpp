// Any call, on any layouts and with any overlap: every tuned kernel against the reference.
#include "fuzz/calls.hpp"
#include "fuzz/memory.hpp"

namespace opslib::fuzz {
namespace {

using detail::as_size;
using std::uint8_t;
using test::element;

// The element types that a call is compiled for.
struct signature {
    element_type in;
    element_type out;
    bool only_linear;
    bool all_kinds;
    void (*add_conversions)(input&, chain_builder&);  // null if the elements only move
    call_runner* run;
};

template <class T, class Window, bool AllKinds = false>
signature moving() {
    return {element_type_of<T>(),
            element_type_of<T>(),
            std::same_as<Window, detail::window>,
            AllKinds,
            nullptr,
            run_call<T, moves_of<Window>, AllKinds>};
}

template <class In, class Middle, class Out, bool AllKinds = false>
signature converting() {
    const auto add_conversions = [](input& in, chain_builder& chain) {
        const auto maybe_affine = [&] {
            if (in.one_in(3)) chain.add_affine(detail::complex_number<In>);
        };
        maybe_affine();
        chain.add_conversion<In, Middle>();
        maybe_affine();
        if (in.one_in(2)) chain.add_moves(false);
        chain.add_conversion<Middle, Out>();
        maybe_affine();
    };
    return {element_type_of<In>(),
            element_type_of<Out>(),
            false,
            AllKinds,
            add_conversions,
            run_call<In, conversions_of<Middle, Out>, AllKinds>};
}

const signature signatures[] = {
    moving<element<4>, detail::window>(),
    moving<uint8_t, detail::trace, true>(),
    converting<uint8_t, float, half>(),
#if !defined(OPSLIB_FUZZ_FEW_TYPES)  // the others take minutes to compile
    moving<element<1>, detail::window>(),
    moving<element<2>, detail::window>(),
    moving<element<3>, detail::window>(),
    moving<element<6>, detail::window>(),
    moving<element<8>, detail::window, true>(),
    moving<element<16>, detail::window>(),
    moving<float, detail::trace>(),
    moving<element<12>, detail::trace>(),
    converting<float, float, float, true>(),
    converting<float, bfloat16, std::int8_t>(),
    converting<std::int16_t, half, float>(),
    converting<double, std::int32_t, double>(),
    converting<std::int64_t, float, std::uint16_t>(),
    converting<std::complex<float>, std::complex<double>, std::complex<float>>(),
#endif
};

// What is known of a call's outcome without running it.
enum class verdict { succeeds, either, is_refused };

struct drawn_call : call {
    verdict outcome = verdict::succeeds;
    bool overlaps = false;  // the first source and the first destination share a buffer

    void allow_refusal() { outcome = std::max(outcome, verdict::either); }
};

// The result goes to a window of a larger destination.
shape draw_into(input& in, const shape& result, slice_op& into) {
    shape whole;
    std::vector<range> parts;
    index_t growing_axes = 3;
    for (const index_t extent : result) {
        const bool grows = growing_axes > 0 && in.one_in(2);
        growing_axes -= grows;
        const index_t first = grows ? in.between(0, 3) : 0;
        const index_t step = grows ? in.pick({1, 2, -1}) : 1;
        const index_t length = extent * std::abs(step);
        whole.push_back(first + length + (grows ? in.between(0, 1) : 0));
        parts.push_back(step > 0 ? range{first, first + length, step}
                                 : range{-1 - first, -1 - first - length, step});
    }
    into = slice_op(parts);
    return whole;
}

shape draw_gather(input& in, const shape& source, drawn_call& given) {
    const std::size_t axis = in.below(source.rank());
    given.axis = detail::as_index(axis);
    given.index_shape = in.pick({shape{5}, shape{}, shape{2, 3}, shape{0}, shape{17}});
    for (index_t i = 0; i < given.index_shape.count(); ++i) {
        const index_t reach = std::min<index_t>(source[axis], 30000);
        const bool is_outside = reach == 0 || in.one_in(64);
        given.indices.push_back(is_outside ? in.pick({source[axis], -source[axis] - 1})
                                           : in.between(-reach, reach - 1));
        if (is_outside) given.outcome = source.count() == 0 ? verdict::either : verdict::is_refused;
    }
    std::vector<index_t> result(source.begin(), source.end());
    result.insert(result.erase(result.begin() + given.axis), given.index_shape.begin(),
                  given.index_shape.end());
    return result;
}

// Gives the shapes of the destinations, and adds any further sources.
std::vector<shape> draw_results(input& in, shape result, drawn_call& given) {
    if (given.kind == call_kind::run_into) return {draw_into(in, result, given.into)};
    if (given.kind == call_kind::run || given.kind == call_kind::fill) return {result};
    if (result.rank() == 0) {
        given.outcome = verdict::is_refused;
        return {result};
    }
    if (given.kind == call_kind::gather) return {draw_gather(in, result, given)};

    const std::size_t axis = in.below(result.rank());
    given.axis = detail::as_index(axis) - (in.one_in(2) ? std::ssize(result) : 0);
    std::vector<shape> results{result};
    for (index_t more = in.between(0, 3); more > 0; --more) {
        if (given.kind == call_kind::split) {
            result[axis] = in.between(0, std::min<index_t>(results[0][axis], 60000));
            results[0][axis] -= result[axis];
            results.push_back(result);
        } else {
            shape next = given.sources[0].extents;
            if (given.list.empty()) next[axis] = result[axis] = in.between(0, 9);
            given.sources.push_back(draw_tensor(in, next, false));
            results[0][axis] += result[axis];
        }
    }
    return results;
}

// Gives the first destination the source's layout, or a fault that must be found.
void vary_destination(input& in, drawn_call& given) {
    tensor& dst = given.destinations[0];
    if (given.overlaps && dst.extents == given.sources[0].extents && in.one_in(2)) {
        dst = given.sources[0];
        dst.layout.is_written = true;
        given.allow_refusal();  // a source may alias itself
    }
    if (dst.extents.rank() == 0 || dst.extents.count() == 0 || !in.one_in(24)) return;
    const std::size_t axis = in.below(dst.extents.rank());
    if (!dst.layout.tag && dst.extents[axis] > 1 && in.one_in(2)) {
        dst.layout.steps[axis] = 0;
        given.outcome = verdict::is_refused;
    } else if (given.kind != call_kind::fill && given.kind != call_kind::run_into) {
        ++dst.extents[axis];
        given.outcome = verdict::is_refused;
    }
}

drawn_call draw_call(input& in, const signature& types) {
    drawn_call given;
    if (types.all_kinds)
        given.kind = static_cast<call_kind>(in.between(0, types.add_conversions ? 3 : 5));
    given.overlaps = in.one_in(4);
    // Only the largest are shared among threads.
    const index_t most_elements = in.one_in(2000) ? 100'000 : in.pick({3000, 300});
    given.sources = {draw_tensor(in, draw_shape(in, most_elements), false)};

    chain_builder chain(in, given.sources[0].extents, types.in.has_numbers);
    if (given.kind != call_kind::fill && given.kind != call_kind::gather) {
        chain.add_moves(types.only_linear);
        if (types.add_conversions) types.add_conversions(in, chain);
        chain.shrink_to(2 * most_elements);
    }
    // A shared buffer holds the source's numbers, which as another type may be of any size.
    if (types.add_conversions && given.kind <= call_kind::run_into && in.one_in(3) &&
        (!given.overlaps || types.in.draw == types.out.draw))
        chain.add_accumulate(types.out.is_complex);
    given.list = chain.list();
    if (!chain.is_tame()) given.allow_refusal();

    const shape result = chain.is_refused() ? given.sources[0].extents : chain.extents();
    for (const shape& extents : draw_results(in, result, given))
        given.destinations.push_back(draw_tensor(in, extents, true));
    vary_destination(in, given);
    if (chain.is_refused()) given.outcome = verdict::is_refused;
    return given;
}

// Where the tensors of a call lie: the sources, and then the destinations.
class placement {
public:
    placement(input& in, const drawn_call& given, const signature& types) {
        for (const tensor& src : given.sources) add(in, src, types.in, buffers_.size());
        for (const tensor& dst : given.destinations)
            add(in, dst, types.out,
                given.overlaps && &dst == given.destinations.data() ? 0 : buffers_.size());
        std::minstd_rand random(1U + in.byte());
        for (std::size_t i = 0; i < buffers_.size(); ++i)
            (i < given.sources.size() ? types.in : types.out).fill(buffers_[i], random);
    }

    const std::vector<buffer>& initial() const { return buffers_; }

    std::vector<std::byte*> addresses_in(std::vector<buffer>& memory) const {
        std::vector<std::byte*> lowest;
        for (const auto& [which, offset] : places_)
            lowest.push_back(reinterpret_cast<std::byte*>(memory[which].data()) + offset);
        return lowest;
    }

private:
    void add(input& in, const tensor& placed, const element_type& type, std::size_t which) {
        const index_t offset = in.one_in(2) ? in.between(0, 70) * type.alignment : 0;
        subject += "\n  " + placed.text() + " at byte " + std::to_string(offset) + " of buffer " +
                   std::to_string(which);
        if (which == buffers_.size()) buffers_.emplace_back();
        const std::size_t end = as_size(offset + placed.storage * type.size);
        buffers_[which].resize(std::max(end, buffers_[which].size()));
        places_.emplace_back(which, offset);
    }

    std::vector<buffer> buffers_;
    std::vector<std::pair<std::size_t, index_t>> places_;
};

void check(input& in) {
    const std::size_t which = in.below(std::size(signatures));
    const signature& types = signatures[which];
    subject = "signature " + std::to_string(which);
    const drawn_call given = draw_call(in, types);
    subject += "\nkind " + std::to_string(static_cast<int>(given.kind)) + ", axis " +
               std::to_string(given.axis) + ", into " + to_string(given.into);
    const placement places(in, given, types);

    // The right answer is that of sources which no destination overlaps.
    std::vector<buffer> apart = places.initial();
    std::vector<buffer> expected = places.initial();
    std::vector<std::byte*> lowest = places.addresses_in(expected);
    std::copy_n(places.addresses_in(apart).begin(), given.sources.size(), lowest.begin());
    std::vector<std::string_view> kernels;
    const status right = types.run(given, lowest, "reference", kernels);
    subject += "\nthe reference says: " + right.message();
    require(given.outcome != (right ? verdict::is_refused : verdict::succeeds),
            "valid calls succeed, and invalid ones are refused");
    require(right || expected == places.initial(), "a refused call has written nothing");

    const auto compare = [&](std::string_view how) {
        std::vector<buffer> memory = places.initial();
        subject += "\nwith '" + std::string(how) + "'";
        const status found = types.run(given, places.addresses_in(memory), how, kernels);
        subject += ": " + found.message();
        require(found.message() == right.message(), "the status is the reference's");
        for (std::size_t i = 0; i < memory.size(); ++i)
            require(
                memory[i] == expected[i] || (right && types.add_conversions &&
                                             types.out.same_but_for_nans(memory[i], expected[i])),
                "every byte is the reference's");
    };
    compare("");
    if (given.overlaps) compare("reference");
    for (const std::string_view kernel : kernels)
        if (kernel != "reference") compare(kernel);
}

}  // namespace
}  // namespace opslib::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    opslib::fuzz::input in(data, size);
    opslib::fuzz::check(in);
    return 0;
}
