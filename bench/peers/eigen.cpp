#include <algorithm>
#include <bit>
#include <complex>
#include <optional>
#include <tuple>

#include <unsupported/Eigen/CXX11/Tensor>

#include "peers/peers.hpp"
#include "support/element_sizes.hpp"

namespace bench {
namespace {

template <std::size_t Size>
using scalar =
    std::tuple_element_t<std::countr_zero(Size), std::tuple<std::uint8_t, std::int16_t, float,
                                                            double, std::complex<double>>>;

template <std::size_t Rank>
using indices = Eigen::array<Eigen::Index, Rank>;

template <std::size_t Rank>
indices<Rank> indices_of(const numbers& values) {
    indices<Rank> result{};
    std::copy_n(values.begin(), Rank, result.begin());
    return result;
}

template <std::size_t Rank>
struct box {
    indices<Rank> start, stop, step;
};

// None if the slice drops an axis or inserts one.
template <std::size_t Rank>
std::optional<box<Rank>> box_of(const problem& task) {
    box<Rank> part{};
    index_t pitch = 1;
    for (std::size_t axis = Rank; axis-- > 0; pitch *= task.shape[axis]) {
        const index_t count = task.sliced.extents[axis];
        const index_t stride = count == 1 ? pitch : task.sliced.strides[axis];
        const index_t start = task.sliced.offset / pitch % task.shape[axis];
        const index_t last = start + (count - 1) * (stride / pitch);
        if (stride % pitch != 0 || last < 0 || last >= task.shape[axis]) return std::nullopt;
        part.start[axis] = start;
        part.stop[axis] = last + (stride > 0 ? 1 : -1);
        part.step[axis] = stride / pitch;
    }
    return part;
}

template <class T, std::size_t Rank>
runner runner_of(const problem& task, buffers memory) {
    // As in a user's function, the maps and the expression are made in each call.
    const auto assigning = [&](auto expression) {
        return repeated(
            [=, in = indices_of<Rank>(task.shape), out = indices_of<Rank>(task.output.extents)] {
                using map = Eigen::TensorMap<Eigen::Tensor<T, int{Rank}, Eigen::RowMajor>>;
                const map src(reinterpret_cast<T*>(memory.src), in);
                map dst(reinterpret_cast<T*>(memory.dst), out);
                dst = expression(src);
            });
    };
    const indices<Rank> order = indices_of<Rank>(task.order);
    if (!task.has_slice()) return assigning([=](const auto& src) { return src.shuffle(order); });

    if constexpr (Rank <= 4) {
        const std::optional<box<Rank>> found = box_of<Rank>(task);
        if (!found) return {};
        const auto sliced = [part = *found](const auto& src) {
            return src.stridedSlice(part.start, part.stop, part.step);
        };
        if (!std::ranges::is_sorted(order))
            return assigning([=](const auto& src) { return sliced(src).shuffle(order); });
        if (std::ranges::count(found->step, 1) != Rank) return assigning(sliced);
        return assigning([start = found->start, extents = indices_of<Rank>(task.sliced.extents)](
                             const auto& src) { return src.slice(start, extents); });
    }
    return {};
}

}  // namespace

std::string eigen_version() {
    return join({EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION}, ".");
}

runner eigen_runner(const problem& task, buffers memory) {
    if (task.has_formats() || task.has_broadcast() || task.order.size() != task.shape.size())
        return {};
    return visit_size<1, 2, 4, 8, 16>(task.element_size, [&](auto size) {
        using element_type = scalar<size>;
        return visit_size<2, 3, 4, 5, 6>(std::ssize(task.shape), [&](auto rank) {
            return runner_of<element_type, rank>(task, memory);
        });
    });
}

}  // namespace bench
