// Two feature maps, one planar and one interleaved, are joined along their channels straight into a
// blocked layout. Then a slice that starts inside a block is taken out again.
#include <numeric>
#include <vector>

#include <opslib/copy.hpp>
#include <opslib/into.hpp>

#include "expect.hpp"
#include "kernels.hpp"

using opslib::all;
using opslib::cpu;
using opslib::into_op;
using opslib::range;
using opslib::view;

template <class Layout>
std::vector<float> storage_for(const opslib::shape& extents, const Layout& layout, float value) {
    const opslib::index_t size = view<float, Layout>(nullptr, extents, layout).storage_size();
    return std::vector<float>(static_cast<std::size_t>(size), value);
}

int main() {
    std::vector<float> planes(5UL * 2 * 2);
    std::vector<float> pixels(6UL * 2 * 2);
    std::iota(planes.begin(), planes.end(), 100.0F);
    std::iota(pixels.begin(), pixels.end(), 200.0F);
    // A shape is in logical order, N, C, H, W, whatever the layout.
    const view<float, opslib::nchw> first(planes, {1, 5, 2, 2});
    const view<float, opslib::nhwc> second(pixels, {1, 6, 2, 2});

    const opslib::shape extents{1, 11, 2, 2};
    std::vector<float> blocks_of_8 = storage_for(extents, opslib::nChw8c{}, -1.0F);
    expect(blocks_of_8.size() == 16UL * 2 * 2, "11 channels take two blocks of 8");
    const view<float, opslib::nChw8c> joined(blocks_of_8, extents);
    run(cpu, into_op({all, range{0, 5}}), first, joined).check();
    run(cpu, into_op({all, range{5}}), second, joined).check();
    expect(joined(0, 4, 1, 0) == first(0, 4, 1, 0) && joined(0, 10, 1, 1) == second(0, 5, 1, 1),
           "each map is in its channels");
    expect(blocks_of_8.back() == -1.0F, "into_op leaves the rest, padding included");

    // A tag can also come from a model file.
    const opslib::blocked layout = *opslib::blocked::parse("aBcd16b");
    std::vector<float> blocks_of_16 = storage_for(extents, layout, -1.0F);
    const view reordered(blocks_of_16, extents, layout);
    copy(cpu, joined, reordered).check();
    expect(blocks_of_16.back() == 0.0F, "a copy writes the padding as zero");

    std::vector<float> again(pixels.size());
    slice(cpu, reordered, view<float, opslib::nhwc>(again, second.shape()), {all, range{5}})
        .check();
    expect(again == pixels, "the second map comes back");
}
