#include "picks/trial.hpp"

#include <cstring>

#include "support/guarded_buffer.hpp"

namespace opslib::test {
namespace {

using detail::as_index;
using detail::as_size;
using byte_list = std::vector<unsigned char>;  // which, unlike `std::byte`, is copied in bulk

constexpr index_t most_for_reference = 3000;

std::size_t element_size(dtype type) { return as_size(detail::size_of(type)); }
std::size_t bytes_of(const pick_tensor& tensor) {
    return as_size(tensor.storage) * element_size(tensor.type);
}
std::byte* start_of(byte_list& list) { return reinterpret_cast<std::byte*>(list.data()); }

any_view view_at(const pick_tensor& tensor, std::byte* lowest) {
    return {lowest + as_size(tensor.origin) * element_size(tensor.type), tensor.type,
            tensor.extents, layout_of(tensor)};
}

// Of a floating number or a part of a complex one, and else 0.
std::uint64_t bits_of_infinity(dtype type) {
    if (type == dtype::f16) return 0x7c00;
    if (type == dtype::bf16) return 0x7f80;
    if (type == dtype::f32 || type == dtype::c64) return 0x7f800000;
    return type == dtype::f64 || type == dtype::c128 ? 0x7ff0000000000000 : 0;
}
bool has_two_parts(dtype type) { return type == dtype::c64 || type == dtype::c128; }

// A prime number of elements, which is no period of any layout. Products with them are exact.
byte_list make_samples(dtype type) {
    constexpr index_t count = 4093;
    byte_list samples(count * element_size(type));
    fill_pattern({start_of(samples), samples.size()});
    if (type == dtype::boolean)
        for (unsigned char& each : samples) each &= 1;
    if (bits_of_infinity(type) == 0 && !detail::is_float8(type)) return samples;
    dice roll(0);
    std::vector<double> values(2 * count);
    for (double& value : values) value = static_cast<double>(roll.between(-1000, 1000)) / 4;
    run(reference, any_op::cast(type),
        any_const_view(values, has_two_parts(type) ? dtype::c128 : dtype::f64, {count}),
        any_view(samples, type, {count}))
        .check();
    return samples;
}

void fill_with_samples(dice& roll, const pick_tensor& tensor, std::byte* lowest) {
    static byte_list of_type[64];
    byte_list& samples = of_type[static_cast<std::size_t>(tensor.type)];
    if (samples.empty()) samples = make_samples(tensor.type);
    std::size_t from = as_size(roll.between(0, 4000)) * element_size(tensor.type);
    for (std::size_t done = 0, all = bytes_of(tensor); done < all; from = 0) {
        const std::size_t length = std::min(all - done, samples.size() - from);
        std::memcpy(lowest + done, samples.data() + from, length);
        done += length;
    }
}

// Runs its tasks on the calling thread: last to first, or shuffled.
struct unordered_executor {
    dice& roll;
    std::size_t threads;
    std::size_t tasks = 0;

    std::size_t concurrency() const { return threads; }

    template <class F>
    void parallel_for(std::size_t count, const F& body) {
        tasks += count;
        const bool goes_backwards = roll.one_in(2);
        const std::vector<index_t> order =
            goes_backwards ? counting(as_index(count)) : roll.order(count);
        while (count-- > 0) body(as_size(order[count]));
    }
};

// Memory that has a guard page near one end and a margin at the other.
struct region {
    std::span<std::byte> bytes;
    byte_list initial;
    byte_list expected;

    // Gives the address of `size` bytes.
    std::byte* take(dice& roll, const guarded_buffer& memory, std::size_t size) {
        constexpr std::size_t margin = 64;
        const std::size_t slack = as_size(roll.among({0, 0, 0, 1, 16}));
        const bool is_at_back = roll.one_in(2);
        bytes =
            is_at_back ? memory.back(margin + size + slack) : memory.front(slack + size + margin);
        std::memset(bytes.data(), static_cast<int>(marker), bytes.size());
        return bytes.data() + (is_at_back ? margin : slack);
    }
    void remember() {
        const auto* const first = reinterpret_cast<const unsigned char*>(bytes.data());
        expected = initial = byte_list(first, first + bytes.size());
    }
    void restore() const { std::memcpy(bytes.data(), initial.data(), initial.size()); }
    bool is_as_expected() const {
        return std::memcmp(bytes.data(), expected.data(), expected.size()) == 0;
    }
    std::byte* in_expected(const std::byte* at) { return start_of(expected) + (at - bytes.data()); }
};

class trial {
public:
    explicit trial(const pick_case& given) : given_(given), roll_(given.seed) {
        place_tensors();
        fill_with_samples(roll_, given_.dst, dst_);
        fill_with_samples(roll_, given_.src, src_);
        write_indices();
        for (region& each : regions_) each.remember();
        work_out_answer();
    }

    pick_report run() && {
        const any_view src = view_at(given_.src, src_), dst = view_at(given_.dst, dst_),
                       indices = view_at(given_.indices, indices_);
        const auto call = [&](const auto& backend) {
            return call_pick(backend, given_.kind, src, indices, dst, given_.axis,
                             given_.operation);
        };
        if (std::max(given_.dst.extents.count(), given_.src.extents.count()) <= most_for_reference)
            compare("the reference", call(reference));
        compare("a direct call", call(cpu));

        unordered_executor threads{roll_, as_size(roll_.between(2, 7))};
        const auto run_plan = [&](const auto& plan) {
            report_.kernel = plan.kernel_name();
            if (!report_.is_refused && given_.overlap == pick_overlap::none)
                run_in_shares(detail::internals::of(plan),
                              {src.data(), indices.data(), dst.data()});
            return plan.run(src.data(), indices.data(), dst.data());
        };
        compare("a plan", with_pick_plan(cpu.on(threads), given_.kind, src, indices, dst,
                                         given_.axis, given_.operation, {}, run_plan));
        report_.tasks = threads.tasks;
        return report_;
    }

private:
    void place_tensors() {
        static const guarded_buffer memory[] = {
            guarded_buffer(256 << 20), guarded_buffer(256 << 20), guarded_buffer(256 << 20)};
        const std::size_t before = as_size(std::max<index_t>(-given_.shift, 0));
        const std::size_t dst_end = as_size(given_.shift + as_index(before)) + bytes_of(given_.dst);
        dst_ = regions_[2].take(roll_, memory[2], bytes_of(given_.dst));
        const auto place = [&](std::size_t number, const pick_tensor& tensor, pick_overlap name) {
            region& own = regions_[number];
            if (given_.overlap != name) return own.take(roll_, memory[number], bytes_of(tensor));
            std::byte* const lowest =
                own.take(roll_, memory[number], std::max(before + bytes_of(tensor), dst_end)) +
                before;
            dst_ = lowest + given_.shift;
            written_ = &own;
            return lowest;
        };
        src_ = place(0, given_.src, pick_overlap::source);
        indices_ = place(1, given_.indices, pick_overlap::indices);
    }

    void write_indices() {
        const pick_tensor& indices = given_.indices;
        const bool is_signed = indices.type == dtype::i32 || indices.type == dtype::i64;
        const std::vector<index_t> places = indices.positions();
        const bool has_negatives = is_signed && !roll_.one_in(3);
        std::vector<index_t> storage =
            given_.oracle().random_storage(roll_, indices, given_.distinct, has_negatives);
        if (given_.planted)
            storage.at(as_size(places.at(as_size(given_.planted->position)))) =
                given_.planted->value;
        values_ = looked_up(storage, places);
        const std::size_t size = element_size(indices.type);
        const index_t* next = storage.data();
        for (std::byte *to = indices_, *end = to + bytes_of(indices); to != end; to += size)
            std::memcpy(to, next++, size);
    }

    status apply_op(const any_const_view& src, const any_view& dst) const {
        return dst.shape().count() <= most_for_reference
                   ? opslib::run(reference, given_.operation, src, dst)
                   : opslib::run(cpu, given_.operation, src, dst);
    }

    void work_out_answer() {
        if ((report_.is_refused = given_.is_misshapen)) return;
        const pick_oracle oracle = given_.oracle();
        const pick_tensor& data = given_.data();
        const std::string fault = oracle.fault_in(values_);
        const std::vector<index_t> places =
            fault.empty() ? looked_up(data.positions(), oracle.selected(values_))
                          : std::vector<index_t>();
        const std::vector<index_t> in_turn = counting(std::ssize(places));

        const std::size_t size = element_size(data.type);
        byte_list between(as_size(oracle.selection().count()) * size);
        const any_view selection(between, data.type, oracle.selection());
        std::byte* const dst = written_->in_expected(dst_);
        if (scatters(given_.kind)) {
            of_op_ = apply_op(view_at(given_.src, src_), selection);
            move_elements(start_of(between), in_turn, dst, places, size);
        } else {
            move_elements(src_, places, start_of(between), in_turn, size);
            of_op_ = apply_op(selection, view_at(given_.dst, dst));
        }
        report_.is_refused = !of_op_ || !fault.empty();
        if (report_.is_refused) written_->expected = written_->initial;
        if (of_op_ && !fault.empty()) message_ = name_of(given_.kind) + ": " + fault;
    }

    void run_in_shares(const detail::host_schedule& planned, const std::array<void*, 3>& operands) {
        const auto& jobs =
            *static_cast<const detail::schedule<detail::host_device>&>(planned).jobs();
        const auto address_of = [&](std::size_t i) { return static_cast<std::byte*>(operands[i]); };
        const index_t shares = roll_.among({2, 3, 5, 7, 70});
        unordered_executor{roll_, 0}.parallel_for(as_size(shares), [&](std::size_t share) {
            jobs.run(address_of, as_index(share), shares);
        });
        compare(std::to_string(shares) + " shares", status());
    }

    // The payload of a NaN that went through arithmetic is not specified.
    void equate_nans() {
        const std::uint64_t infinity = bits_of_infinity(given_.dst.type);
        const std::size_t size = element_size(given_.dst.type) >> has_two_parts(given_.dst.type);
        const bool is_float8 = detail::is_float8(given_.dst.type);
        if (infinity == 0 && !is_float8) return;
        const auto is_nan = [&](const std::byte* part) {
            if (is_float8) return std::isnan(detail::load_number(given_.dst.type, part).real);
            std::uint64_t bits = 0;
            std::memcpy(&bits, part, size);
            return (bits & (infinity | (infinity - 1))) > infinity;
        };
        for (std::byte* at = dst_; at < dst_ + bytes_of(given_.dst); at += size)
            if (is_nan(at) && is_nan(written_->in_expected(at)))
                std::memcpy(at, written_->in_expected(at), size);
    }

    bool is_right(const status& found) const {
        if (!report_.is_refused || found) return !report_.is_refused && found;
        if (!message_.empty())
            return found.code() == errc::out_of_range && found.message() == message_;
        return of_op_ || scatters(given_.kind) || found.code() == of_op_.code();
    }

    void compare(const std::string& way, const status& found) {
        if (!is_right(found))
            report_.fault += way + " answers '" + found.message() + "', and the oracle '" +
                             (of_op_ ? message_ : of_op_.message()) + "'\n";
        if (found && !written_->is_as_expected()) equate_nans();
        for (const region& each : regions_) {
            if (each.is_as_expected()) continue;
            const std::byte* wrong = each.bytes.data();
            for (const unsigned char* right = each.expected.data(); *wrong == std::byte{*right};
                 ++right)
                ++wrong;
            report_.fault +=
                way +
                (&each == written_ ? " is wrong at byte " + std::to_string(wrong - dst_)
                                   : " changes a source") +
                "\n";
        }
        written_->restore();
    }

    const pick_case& given_;
    dice roll_;
    region regions_[3];
    region* written_ = &regions_[2];
    // The lowest byte of each.
    std::byte* src_ = nullptr;
    std::byte* indices_ = nullptr;
    std::byte* dst_ = nullptr;
    std::vector<index_t> values_;  // of the indices, in row-major order
    status of_op_;
    std::string message_;  // if an index is the only fault
    pick_report report_;
};

}  // namespace

pick_case dense_case(pick_kind kind, dtype type, const shape& data, const shape& indices,
                     index_t axis, const any_op& operation, const std::optional<shape>& updates) {
    const shape selection = pick_oracle(kind, axis, data, indices).selection();
    pick_case made;
    made.kind = kind;
    made.axis = axis;
    made.operation = operation;
    made.src = {tensor_spec::dense(scatters(kind) ? updates.value_or(selection) : data), type};
    made.indices = {tensor_spec::dense(indices), dtype::i64};
    made.dst = {tensor_spec::dense(scatters(kind) ? data : *infer_shape(operation, selection)),
                *infer_dtype(operation, type)};
    return made;
}

std::string case_text(const pick_case& given) {
    const auto text = [](const pick_tensor& each) {
        return to_string(each.type) + ' ' + tensor_text(each);
    };
    std::string all = name_of(given.kind) + " from " + text(given.src) + " by " +
                      text(given.indices) + " on " + std::to_string(given.axis) + " to " +
                      text(given.dst) + ", " + to_string(given.operation) + ", seed " +
                      std::to_string(given.seed);
    if (given.overlap == pick_overlap::none) return all;
    return all + ", at byte " + std::to_string(given.shift) + " of the " +
           (given.overlap == pick_overlap::source ? "source" : "indices");
}

pick_report try_case(const pick_case& given) { return trial(given).run(); }

}  // namespace opslib::test
