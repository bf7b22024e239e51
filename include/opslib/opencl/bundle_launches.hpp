// The launches of a bundle, and enqueueing them on tensors that have no byte in common.
#pragma once

#include <opslib/opencl/mover.hpp>
#include <opslib/opencl/strand_pieces.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Members throw what OpenCL reports. Immutable once planned.
class bundle_launches {
public:
    static constexpr index_t from_source = -1;

    // What a launch reads and writes.
    struct ends {
        std::size_t part;
        index_t constant = from_source;  // or its position in the buffer of constants
    };

    struct moving : ends {
        nest work;
        std::vector<launch> aligned;  // other addresses take narrower words, planned as they come
    };

    struct converting : ends {
        shared_functions kernels;
        index_t first_field;
        launch task;
    };

    struct walking : ends {
        shared_functions kernels;
        index_t chain;
    };

    // The bundle must outlive this.
    bundle_launches(const bundle& whole, mover tools) : whole_(whole), tools_(std::move(tools)) {}

    // Builds the programs and the buffer that the launches need.
    status plan() {
        constant_pool pool;
        for (std::size_t part = 0; part < whole_.parts.size(); ++part)
            if (const status added = add_part(part, pool); !added) return added;
        if (!pool.bytes().empty()) constants_ = tools_.upload(pool.bytes());
        return {};
    }

    const std::vector<moving>& moves() const { return moves_; }
    const std::vector<converting>& conversions() const { return conversions_; }

    // What writes the most bytes. Null if the reference kernel does, or nothing is written.
    const launch* main_launch() const { return main_ ? &*main_ : nullptr; }
    const device_limits& main_limits() const { return main_limits_; }
    std::string_view kernel_name() const { return main_ ? main_->chosen->name : reference_kernel; }
    bool is_empty() const { return main_bytes_ == 0; }

    // Whether each element goes to the bytes that it comes from, through a kernel that allows it.
    bool works_in_place() const { return in_place_; }

    void enqueue(sequence& order, std::span<const operand> sources,
                 std::span<const operand> destinations) const {
        const auto src = [&](const ends& of) {
            return of.constant == from_source ? sources[whole_.source_of(of.part)]
                                              : operand{constants_.get(), of.constant};
        };
        const auto dst = [&](const ends& of) {
            return destinations[whole_.destination_of(of.part)];
        };
        const device_limits& limits = tools_.choice.limits;
        for (const converting& next : conversions_)
            (*next.kernels)[converting_function(next.task)].enqueue(
                order, limits, next.task, src(next), dst(next), constants_.get(), next.first_field);
        for (const walking& next : walks_)
            (*next.kernels)[0].enqueue_items(order, next.kernels->within(limits),
                                             whole_.parts[next.part].count, src(next),
                                             dst(next), constants_.get(), next.chain);
        for (const moving& next : moves_)
            enqueue_move(order, next, next.work.writes_zeros ? operand() : src(next), dst(next));
    }

private:
    void enqueue_move(sequence& order, const moving& move, const operand& src,
                      const operand& dst) const {
        if (std::min(src.alignment, dst.alignment) != widest_word)
            return tools_.enqueue_tuned(order, move.work, src, dst);
        for (const launch& task : move.aligned)
            tools_.kernels->enqueue(order, tools_.choice.limits, task, src, dst);
    }

    status add_part(std::size_t part, constant_pool& pool) {
        const pipeline& call = whole_.parts[part];
        const geometry& tensor = call.dst;
        if (call.clears_padding && !tensor.blocks.empty() && tensor.count != 0)
            blocked_lowering::padding_of(tensor, call.output_size, [&](const nest& zeros) {
                add_move({part}, zeros);
                return true;
            });
        if (call.count == 0) return {};
        if (!tools_.choice.limits.has_doubles && needs_doubles(signature_of(call)))
            return {errc::unsupported,
                    "the device has no double precision, which a conversion needs for doubles, and "
                    "for arithmetic on integers wider than 16 bits"};
        const auto strands =
            tools_.by_reference ? std::nullopt : strands_of(call, tools_.choice.limits);
        if (!strands) return add_walk(part, pool);

        std::optional<index_t> fields;
        for (const table_nest& next : *strands) {
            if (!converts(call, next) || is_uniform(call, next)) {
                add_moved_strand(part, next, pool);
                continue;
            }
            if (!fields) fields = pool.add_fields(call);
            if (const status added = add_converted_strand(part, next, *fields, pool); !added)
                return added;
        }
        return {};
    }

    void add_moved_strand(std::size_t part, const table_nest& moved, constant_pool& pool) {
        const pipeline& call = whole_.parts[part];
        const std::size_t size = as_size(call.output_size);
        const std::byte* constant = constant_of(call, moved);
        std::byte folded[max_number_size];
        if (converts(call, moved)) {
            convert_constant(call, moved, folded);
            constant = folded;
        }
        nest work = without_tables(moved);
        fold_into_element(work);
        ends tensors{part};
        if (constant && std::count(constant, constant + size, std::byte{0}) == call.output_size) {
            work.writes_zeros = true;
            simplify(work);
        } else if (constant) {
            tensors.constant = pool.add(constant, size);
        }
        add_move(tensors, work);
        for (const launch& task : moves_.back().aligned)
            consider_main(task.work.bytes(), task, tools_.choice.limits);
        in_place_ = false;
    }

    void add_move(const ends& tensors, const nest& work) {
        moves_.push_back({tensors, work, {}});
        for_each_launch(work, {}, tools_.choice, [&](const launch& task) {
            moves_.back().aligned.push_back(task);
            return true;
        });
    }

    status add_converted_strand(std::size_t part, const table_nest& converted, index_t fields,
                                constant_pool& pool) {
        const pipeline& call = whole_.parts[part];
        const signature forms = signature_of(call, converted.first_step);
        const result<shared_functions> kernels = tools_.kernels->converting_functions(forms);
        if (!kernels) return kernels.error();

        const index_t in_size = size_of(forms[0].from);
        ends tensors{part};
        if (const std::byte* const constant = constant_of(call, converted))
            tensors.constant = pool.add(constant, as_size(in_size));
        const std::size_t skipped = signature_of(call).size() - forms.size();
        const index_t first_field = fields + as_index(skipped * sizeof(table_field));
        const kernel_choice choice{(*kernels)->within(tools_.choice.limits), tools_.choice.forced};
        cut_to_fit(converted, in_size, call.output_size, choice.limits, [&](const table_nest& fitted) {
            const piece work = converting_piece(call, fitted, in_size);
            conversions_.push_back({tensors, *kernels, first_field, launch_of(work, choice)});
            consider_main(work.count() * work.out_size, conversions_.back().task, choice.limits);
        });
        in_place_ &= stays_in_place(call, converted);
        return {};
    }

    status add_walk(std::size_t part, constant_pool& pool) {
        const pipeline& call = whole_.parts[part];
        const result<shared_functions> kernels =
            tools_.kernels->converting_functions(signature_of(call));
        if (!kernels) return kernels.error();
        walks_.push_back({{part}, *kernels, pool.add_chain(call)});
        consider_main(call.count * call.output_size, std::nullopt, tools_.choice.limits);
        in_place_ = false;
        return {};
    }

    void consider_main(index_t bytes, const std::optional<launch>& task,
                       const device_limits& limits) {
        if (bytes <= main_bytes_) return;
        main_bytes_ = bytes;
        main_ = task;
        main_limits_ = limits;
    }

    const bundle& whole_;
    mover tools_;
    std::vector<moving> moves_;
    std::vector<converting> conversions_;
    std::vector<walking> walks_;
    compute::buffer constants_;
    bool in_place_ = true;
    std::optional<launch> main_;
    device_limits main_limits_;
    index_t main_bytes_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
