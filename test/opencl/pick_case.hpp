// A gather or a scatter, with each OpenCL kernel against the host's reference.
#pragma once

#include "opencl/checks.hpp"
#include "opencl/variants.hpp"
#include "support/move_case.hpp"

namespace opslib::test {

using detail::index_form;

/// The names of a kernel when it gathers, and when it scatters.
struct picking_kernel {
    std::string_view gathering;
    std::string_view scattering;
};
inline constexpr picking_kernel picking_kernels[] = {
    {"gather_rows", "scatter_rows"}, {"cpu_gather", "cpu_scatter"}, {"reference", "reference"}};

/// Its indices are in range, every other one is negative if it can be, and a scatter's all differ.
struct pick_case {
    index_form form;
    tensor_spec chosen;  ///< The source of the gather, and the destination of the scatter.
    tensor_spec indices;
    tensor_spec other;
    index_t axis = 0;  ///< For tuples, the number of batch axes.
    dtype index_type = dtype::i64;
    dtype source_type = dtype::f32;
    any_op operation = {};
    index_t lead = 8;  ///< The elements before each tensor in its buffer, and after it.
    ocl::device_limits limits = {};
    bool is_tuned = true;  ///< Or else only the reference can run it.

    void check_both_ways() const {
        check_gather();
        check_scatter();
    }
    void check_gather() const { check(false, chosen, other); }
    void check_scatter() const { check(true, other, chosen); }

private:
    struct tensor {
        const tensor_spec& spec;
        dtype type;
        index_t origin;
        bytes memory;

        any_layout layout() const { return layout_of(spec); }
        any_view on_host() {
            return {memory.data() + origin * detail::size_of(type), type, spec.extents, layout()};
        }
        any_device_view on_device() const {
            return {device_ptr<void>(upload(memory), origin), type, spec.extents, layout()};
        }
    };

    // `values` are those of its storage. The elements around it are 77.
    tensor filled(const tensor_spec& spec, dtype type, std::vector<double> values) const {
        values.insert(values.begin(), as_size(lead), 77);
        values.insert(values.end(), as_size(lead), 77);
        bytes memory(values.size() * as_size(detail::size_of(type)));
        run(reference, any_op::cast(type), view(values, {values.size()}),
            any_view(memory.data(), type, {values.size()}))
            .check();
        return {spec, type, lead + spec.origin, memory};
    }

    static std::vector<double> numbers(index_t count, index_t seed) {
        std::vector<double> values;
        for (index_t i = 0; i < count; ++i)
            values.push_back(static_cast<double>((i + seed) * 37 % 1021) / 4);
        return values;
    }

    std::vector<double> index_values() const {
        const std::size_t first = as_size(axis);
        const index_t members =
            form == index_form::tuples ? indices.extents[indices.extents.rank() - 1] : 1;
        index_t inside = 1;
        for (std::size_t i = first + 1; i < indices.extents.rank(); ++i)
            inside *= indices.extents[i];
        std::vector<double> values(as_size(indices.storage));
        const std::vector<index_t> places = indices.positions();
        for (index_t i = 0; i < as_index(places.size()); ++i) {
            // Steps of a prime that divides no extent reach every slice before any comes again.
            index_t slice = i / members * 101 + 1;
            if (form == index_form::elements) {
                const index_t along = i / inside % indices.extents[first];
                slice = along * 101 + (i - along * inside) / 2;
            }
            for (index_t member = 0; member < i % members; ++member)
                slice /= chosen.extents[axis + member];
            const index_t extent = chosen.extents[axis + i % members];
            const bool from_end = i % 2 != 0 && !detail::is_unsigned(index_type);
            values[as_size(places[as_size(i)])] =
                static_cast<double>(slice % extent - (from_end ? extent : 0));
        }
        return values;
    }

    // Calls `use(plan)`.
    void with_plan(bool scatters, const auto& backend, const auto& src, const auto& by,
                   const auto& dst, const plan_options& options, const auto& use) const {
        if (form == index_form::slices && scatters)
            use(*make_scatter_plan(backend, src, by, dst, axis, operation, options));
        else if (form == index_form::slices)
            use(*make_gather_plan(backend, src, by, dst, axis, operation, options));
        else if (form == index_form::elements && scatters)
            use(*make_scatter_elements_plan(backend, src, by, dst, axis, options));
        else if (form == index_form::elements)
            use(*make_gather_elements_plan(backend, src, by, dst, axis, options));
        else if (scatters)
            use(*make_scatter_nd_plan(backend, src, by, dst, options));
        else
            use(*make_gather_nd_plan(backend, src, by, dst, axis, options));
    }

    // The sweeps and the counts of registers know every variant that is launched.
    static void expect_known(const ocl::launch& task, const ocl::signature& forms) {
        const kernel_variant ran{task.chosen, task.form};
        if (!task.work.picks() || task.work.converts() == forms.empty()) return;
        EXPECT_TRUE(picking_variants(forms).contains(ran)) << name_of(ran);
    }

    void check(bool scatters, const tensor_spec& from, const tensor_spec& to) const {
        tensor src = filled(from, source_type, numbers(from.storage, 0));
        tensor by = filled(indices, index_type, index_values());
        const tensor before =
            filled(to, *infer_dtype(operation, source_type), numbers(to.storage, 500));
        tensor expected = before;
        const auto run_on = [&](const auto& backend, const auto& a, const auto& b, const auto& c,
                                std::string_view kernel, const auto& inspect) {
            with_plan(scatters, backend, a, b, c, {kernel}, [&](const auto& plan) {
                inspect(plan);
                plan.run(a.data(), b.data(), c.data()).check();
            });
        };
        run_on(reference, src.on_host(), by.on_host(), expected.on_host(), "", [](const auto&) {});
        ASSERT_NE(expected.memory, before.memory);

        const opencl backend = ocl::with_limits(opencl(queue()), within_device(limits));
        for (const picking_kernel& names : picking_kernels) {
            const std::string_view kernel = scatters ? names.scattering : names.gathering;
            if (!is_tuned && kernel != "reference") continue;
            const any_device_view dst = before.on_device();
            run_on(backend, src.on_device(), by.on_device(), dst, is_tuned ? kernel : "",
                   [&](const auto& plan) {
                       EXPECT_EQ(plan.kernel_name(), kernel);
                       const auto& made = detail::internals::of(plan);
                       made.jobs()->for_each_launch(ocl::widest_word, [&](const ocl::launch& task) {
                           expect_known(task, ocl::signature_of(made.call().first()));
                       });
                   });
            EXPECT_TRUE(download<std::byte>(dst.data().buffer) == expected.memory)
                << kernel << (scatters ? " scatters " : " gathers ") << from.extents << " to "
                << to.extents << " by " << indices.extents << " with " << operation;
        }
    }
};

}  // namespace opslib::test
