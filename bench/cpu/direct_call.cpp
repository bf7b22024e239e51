#include <array>
#include <utility>

#include <opslib/permute.hpp>

#include "cpu/native.hpp"
#include "support/element_sizes.hpp"
#include "support/operation.hpp"

extern template class opslib::plan<opslib::cpu_t, bench::element<1>>;
extern template class opslib::plan<opslib::cpu_t, bench::element<4>>;
extern template class opslib::plan<opslib::cpu_t, bench::element<8>>;

namespace bench {
namespace {

// The compiler knows the rank and nothing else, as it does for Eigen.
template <class T, std::size_t... Axis>
runner runner_of(const problem& task, buffers memory, std::index_sequence<Axis...> /*axes*/) {
    return repeated([memory, in = std::array{task.shape[Axis]...},
                     out = std::array{task.output.extents[Axis]...},
                     order = std::array{task.order[Axis]...}] {
        const opslib::view src(reinterpret_cast<const T*>(memory.src), {in[Axis]...});
        const opslib::view dst(reinterpret_cast<T*>(memory.dst), {out[Axis]...});
        opslib::permute(opslib::cpu, src, dst, {order[Axis]...}).check();
    });
}

}  // namespace

runner direct_runner(const problem& task, buffers memory) {
    if (task.has_slice() || task.has_broadcast() || task.has_formats()) return {};
    return visit_size<1, 4, 8>(task.element_size, [&](auto size) {
        using element_type = element<size>;
        return visit_size<2, 3, 4, 5, 6>(std::ssize(task.shape), [&](auto rank) {
            return runner_of<element_type>(task, memory, std::make_index_sequence<rank>{});
        });
    });
}

}  // namespace bench
