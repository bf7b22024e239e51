// Programs for the OpenCL backend, in the sense of pipeline/program.hpp.
#pragma once

#include <opslib/opencl/print.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <>
class program<device_memory> {
    using shared_schedule = std::shared_ptr<const ocl::bundle_schedule>;

public:
    template <class T>
    using pointer = device_ptr<T>;
    using source = ocl::address;
    using destination = ocl::address;

    static source source_of(source data) { return data; }
    static destination destination_of(destination data) { return data; }

    template <class In, class Out, type_set Types>
    static result<program> make(const opencl& backend, bundle&& whole,
                                const plan_options& options) {
        const result<shared_schedule> made =
            ocl::bundle_schedule::make(backend, std::move(whole), options);
        if (!made) return made.error();
        return program(*made);
    }

    template <class In, class Out, type_set Types>
    static result<std::vector<std::string_view>> kernels(const opencl& backend,
                                                         const bundle& whole) {
        bundle own = whole;
        if (own.parts.failed() || own.parts[0].failed()) return blame(no_memory, *whole.op);
        const result<shared_schedule> made =
            ocl::bundle_schedule::make(backend, std::move(own), {});
        if (!made) return made.error();
        const ocl::bundle_launches& planned = (*made)->launches();
        const ocl::launch* const main = planned.main_launch();
        return ocl::able_kernels(main ? &main->work : nullptr, planned.main_limits());
    }

    status run(address_list<source> sources, address_list<destination> destinations) const {
        return schedule_->run(sources, destinations, nullptr).error();
    }

    std::string_view kernel_name() const { return schedule_->kernel_name(); }
    std::string text() const { return text_of_schedule(*schedule_); }
    const shared_schedule& decisions() const { return schedule_; }

private:
    explicit program(shared_schedule made) : schedule_(std::move(made)) {}

    shared_schedule schedule_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
