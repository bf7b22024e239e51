// Programs for the backends that run on host memory.
#pragma once

#include <opslib/cpu/kernels/weave.hpp>
#include <opslib/host/pipeline_jobs.hpp>
#include <opslib/host/plan.hpp>
#include <opslib/pipeline/overlap.hpp>
#include <opslib/pipeline/program.hpp>
#include <opslib/pipeline/view_of.hpp>
#include <opslib/print/bundles.hpp>
#include <opslib/print/jobs.hpp>
#include <opslib/print/numeric_ops.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The tag lets overloads that are declared later be found.
constexpr weave::runner* weaver_of(reference_t, granule<1>) { return nullptr; }

template <class Arch>
constexpr weave::runner* weaver_of(simd<Arch>, granule<1>) {
    return &weaver<registers_for<Arch>>::run;
}

// Immutable once made.
class bundle_schedule final : public planned_pipeline {
public:
    bundle_schedule(bundle&& whole, const pipeline_engine& engine)
        : whole_(std::move(whole)), engine_(engine), jobs_(whole_, engine) {}

    const pipeline_jobs& jobs() const { return jobs_; }

    status run(source_list sources, destination_list destinations) const {
        if (const status valid = check(sources, destinations); !valid)
            return blame(valid, *whole_.op);
        const auto distance = [&](std::size_t source, std::size_t destination) {
            return distance_between(sources.at(source), destinations.at(destination));
        };
        const bool in_place =
            whole_.parts.size() == 1 && jobs_.works_in_place() && distance(0, 0) == 0;
        if (!in_place && may_collide(whole_, distance)) {
            const status outcome = run_by_detour(sources, destinations);
            return outcome ? outcome : blame(outcome, *whole_.op);
        }
        jobs_.run(sources, destinations);
        return {};
    }

    status run(const std::byte* src, std::byte* dst) const override {
        return run({1, only(src)}, {1, only(dst)});
    }

    std::string_view kernel_name() const override { return jobs_.kernel_name(); }

    std::string text() const override {
        std::string lines = text_of_bundle(whole_, kernel_name());
        for (const job& task : jobs_.tasks().store.jobs)
            if (task.kernel_name != reference_kernel && task.kernel_name != indexed_kernel)
                lines += text_of_job(task);
        for (const woven_task& task : jobs_.tasks().weaves)
            lines += "\n  weave moves " + std::to_string(task.work.rows) + " rows of " +
                     std::to_string(task.work.row_bytes) + " bytes, each in " +
                     std::to_string(task.work.size) + " parts";
        return lines;
    }

private:
    status check(source_list sources, destination_list destinations) const {
        if (const status valid = whole_.check_counts(sources.size, destinations.size); !valid)
            return valid;
        for (std::size_t part = 0; part < whole_.parts.size(); ++part) {
            const pipeline& call = whole_.parts[part];
            if (!sources.at(whole_.source_of(part)) && call.reads_source())
                return null_pointer("source", call.count);
            if (!destinations.at(whole_.destination_of(part)) && !written_by(call).empty)
                return null_pointer("destination", call.dst.count);
        }
        return check_destinations_apart(whole_, [&](std::size_t first, std::size_t second) {
            return distance_between(destinations.at(first), destinations.at(second));
        });
    }

    // Copies what each part reads, and plans anew for the copies.
    OPSLIB_PLANNING status run_by_detour(source_list sources, destination_list destinations) const {
        bundle detoured = whole_;
        detoured.sources = detoured.parts.size();
        heap_list<scratch> buffers;
        if (detoured.parts.failed() || !buffers.append(detoured.sources)) return no_memory;
        for (std::size_t part = 0; part < detoured.sources; ++part) {
            if (detoured.parts[part].failed()) return no_memory;
            const transfer aside = read_from_copy(detoured.parts[part]);
            index_t bytes = aside.dst.count;
            if (aside.count != 0) {
                const bool fits = multiply(bytes, aside.element_size);
                if (fits) buffers[part] = allocate_scratch(bytes);
                if (!buffers[part]) return no_scratch(fits ? bytes : max_index);
                move_apart(aside, {engine_.choice.kernels}, engine_.threads,
                           sources.at(whole_.source_of(part)), buffers[part].get());
            }
        }
        const pipeline_jobs from_copies(detoured, engine_);
        if (from_copies.failed()) return no_memory;
        from_copies.run({buffers.size(), [&](std::size_t part) { return buffers[part].get(); }},
                        destinations);
        return {};
    }

    bundle whole_;
    pipeline_engine engine_;
    pipeline_jobs jobs_;
};

template <>
class program<host_memory> {
public:
    template <class T>
    using pointer = T*;
    using source = const std::byte*;
    using destination = std::byte*;

    static source source_of(const void* data) { return static_cast<source>(data); }
    static destination destination_of(void* data) { return static_cast<destination>(data); }

    template <class In, class Out, type_set Types, class Backend>
    static result<program> make(const Backend& backend, bundle&& whole,
                                const plan_options& options) {
        const std::string_view& op = *whole.op;
        result<program> made =
            make(engine_for<In, Out, Types>(backend), std::move(whole), options.kernel);
        return made ? made : blame(made.error(), op);
    }

    template <class In, class Out, type_set Types, class Backend>
    static result<std::vector<std::string_view>> kernels(const Backend& backend,
                                                         const bundle& whole) {
        const pipeline_engine engine = engine_for<In, Out, Types>(backend);
        const pipeline_jobs planned(whole, engine);
        if (planned.failed()) return blame(no_memory, *whole.op);
        const std::string_view name = planned.kernel_name();
        bool indexable = !engine.choice.kernels.empty() && !planned.is_empty();
        for (const pipeline& call : whole.parts)
            indexable &= call.count == 0 || index_map(call).is_complete();
        return able_kernels(planned.main_move(), engine.choice.kernels,
                            name == convert_kernel || name == weave_kernel ? name : "",
                            indexable ? indexed_kernel : "");
    }

    status run(source_list sources, destination_list destinations) const {
        return schedule_->run(sources, destinations);
    }

    std::string_view kernel_name() const { return schedule_->kernel_name(); }
    std::string text() const { return schedule_->text(); }
    shared<planned_pipeline> decisions() const { return schedule_; }

private:
    explicit program(const shared<bundle_schedule>& made) : schedule_(made) {}

    // The kernels for the finer granule also move the other type.
    template <class In, class Out, type_set Types, class Backend>
    static pipeline_engine engine_for(const Backend& backend) {
        using finer = std::conditional_t<granule_of<In> <= granule_of<Out>, In, Out>;
        const host_engine moving = plan_access::engine<plan<Backend, finer>>(backend);
        pipeline_engine engine{
            {moving.kernels, nullptr, true}, moving.threads, weaver_of(backend, granule<1>{})};
        if constexpr (Types != 0) engine.convert = planner_of(backend, converting<Types>{});
        return engine;
    }

    OPSLIB_PLANNING static result<program> make(pipeline_engine engine, bundle&& whole,
                                                std::string_view wanted) {
        std::string_view forced;  // a literal, unlike `wanted`
        for (const std::string_view own : {convert_kernel, weave_kernel, indexed_kernel})
            if (wanted == own) forced = own;
        if (forced.empty())
            if (const status known = force_kernel(wanted, engine.choice); !known) return known;
        if (engine.choice.forced) forced = engine.choice.forced->name;
        engine.by_element = wanted == indexed_kernel;
        const shared<bundle_schedule> made = share_new<bundle_schedule>(std::move(whole), engine);
        if (!made || made->jobs().failed()) return no_memory;
        if (!forced.empty() && !made->jobs().is_empty() && made->kernel_name() != wanted)
            return unable_kernel(forced);
        return program(made);
    }

    shared<bundle_schedule> schedule_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
