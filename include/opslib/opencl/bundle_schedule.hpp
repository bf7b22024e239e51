// What a plan for a device holds, if its op is not linear or it has several tensors on a side.
#pragma once

#include <opslib/opencl/bundle_launches.hpp>
#include <opslib/pipeline/overlap.hpp>
#include <opslib/pipeline/program.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Immutable once made.
class bundle_schedule {
public:
    using addresses = address_list<address>;

    static result<std::shared_ptr<const bundle_schedule>> make(const opencl& backend,
                                                               bundle&& whole,
                                                               const plan_options& options) {
        using outcome = result<std::shared_ptr<const bundle_schedule>>;
        const std::string_view& op = *whole.op;
        const outcome planned = guarded([&]() -> outcome {
            const result<mover> tools = mover::of(backend, options.kernel);
            if (!tools) return tools.error();
            const auto made = std::make_shared<bundle_schedule>(backend, std::move(whole), *tools);
            if (const status built = made->launches_.plan(); !built) return built;
            if (const kernel* const forced = tools->choice.forced;
                forced && !made->launches_.is_empty() && made->kernel_name() != forced->name)
                return unable_kernel(forced->name);
            return std::shared_ptr<const bundle_schedule>(made);
        });
        return planned ? planned : blame(planned.error(), op);
    }

    bundle_schedule(opencl backend, bundle&& whole, const mover& tools)
        : backend_(std::move(backend)),
          whole_(std::move(whole)),
          tools_(tools),
          launches_(whole_, tools) {}
    bundle_schedule(const bundle_schedule&) = delete;
    bundle_schedule& operator=(const bundle_schedule&) = delete;

    result<compute::event> run(addresses from, addresses to,
                               const compute::wait_list* waits) const {
        return submit(backend_, *whole_.op, waits, [&](sequence& order) {
            if (const status valid = whole_.check_counts(from.size, to.size); !valid) return valid;
            std::array<operand, 32> few;
            const std::size_t count = from.size + to.size;
            std::vector<operand> many(count > few.size() ? count : 0);
            const std::span<operand> all(many.empty() ? few.data() : many.data(), count);
            if (const status found = resolve_all(from, to, all); !found) return found;
            return enqueue(order, all.first(from.size), all.last(to.size));
        });
    }

    result<compute::event> run(address from, address to, const compute::wait_list* waits) const {
        return run({1, only(from)}, {1, only(to)}, waits);
    }

    const bundle& whole() const { return whole_; }
    const bundle_launches& launches() const { return launches_; }
    std::string_view kernel_name() const { return launches_.kernel_name(); }

private:
    // Gives the sources, then the destinations. Those that are not touched stay null.
    status resolve_all(addresses from, addresses to, std::span<operand> all) const {
        const auto find = [&](operand& found, address at, const footprint& used, role side) {
            if (used.empty || found.memory) return status();
            const result<operand> checked =
                resolve(tools_.kernels->context().get(), at, used.tensor, used.element_size, side);
            if (checked) found = *checked;
            return checked.error();
        };
        for (std::size_t part = 0; part < whole_.parts.size(); ++part) {
            const pipeline& call = whole_.parts[part];
            const std::size_t read = whole_.source_of(part);
            const std::size_t written = whole_.destination_of(part);
            status found = find(all[read], from.at(read), read_by(call), role::source);
            if (found)
                found = find(all[from.size + written], to.at(written), written_by(call),
                             role::destination);
            if (!found) return found;
        }
        share_roots(all, from.size);
        return {};
    }

    status enqueue(sequence& order, std::span<const operand> sources,
                   std::span<const operand> destinations) const {
        const auto between_destinations = [&](std::size_t first, std::size_t second) {
            return distance_between(destinations[first], destinations[second]);
        };
        if (const status apart = check_destinations_apart(whole_, between_destinations); !apart)
            return apart;
        const auto distance = [&](std::size_t source, std::size_t destination) {
            return distance_between(sources[source], destinations[destination]);
        };
        const bool in_place =
            whole_.parts.size() == 1 && launches_.works_in_place() && distance(0, 0) == 0;
        if (!in_place && may_collide(whole_, distance))
            return enqueue_by_detour(order, sources, destinations);
        launches_.enqueue(order, sources, destinations);
        return {};
    }

    // Copies what each part reads, and plans anew for the copies.
    status enqueue_by_detour(sequence& order, std::span<const operand> sources,
                             std::span<const operand> destinations) const {
        bundle detoured = whole_;
        if (detoured.parts.failed()) return no_memory;
        detoured.sources = detoured.parts.size();
        std::vector<transfer> asides;
        std::vector<compute::buffer> buffers;
        std::vector<operand> copies(detoured.sources);
        for (std::size_t part = 0; part < detoured.sources; ++part) {
            if (detoured.parts[part].failed()) return no_memory;
            const transfer& aside = asides.emplace_back(read_from_copy(detoured.parts[part]));
            index_t bytes = aside.count;
            if (bytes == 0) continue;
            if (!multiply(bytes, aside.element_size)) bytes = max_index;
            const result<compute::buffer> memory =
                ocl::allocate_scratch(tools_.kernels->context(), bytes);
            if (!memory) return memory.error();
            copies[part].memory = buffers.emplace_back(*memory).get();
        }
        bundle_launches from_copies(detoured, tools_);
        if (const status planned = from_copies.plan(); !planned) return planned;

        for (std::size_t part = 0; part < detoured.sources; ++part)
            if (copies[part].memory)
                tools_.move_apart(order, asides[part], sources[whole_.source_of(part)],
                                  copies[part]);
        from_copies.enqueue(order, copies, destinations);
        return {};
    }

    opencl backend_;
    bundle whole_;
    mover tools_;
    bundle_launches launches_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
