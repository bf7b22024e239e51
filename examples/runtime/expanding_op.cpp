// An operator that says which built-in ops it is, and so has every backend, layout, plans and `|`.
#include <string>
#include <vector>

#include <opslib/permute.hpp>
#include <opslib/slice.hpp>

#include "expect.hpp"
#include "kernels.hpp"

using opslib::all;
using opslib::permute_op;
using opslib::range;
using opslib::shape;
using opslib::slice_op;
using opslib::view;
using opslib::operator|;  // needed only when neither side is a built-in op

// NumPy's rot90: turns the first two axes counterclockwise.
struct rot90 {
    static constexpr std::string_view name = "rot90";
    int turns = 1;

    opslib::result<opslib::chain<slice_op, permute_op>> expand(const shape& in) const {
        if (in.rank() < 2)
            return opslib::status(opslib::errc::invalid_argument,
                                  "needs 2 axes or more, but the tensor has {}", in.rank());
        const int quarter = turns & 3;
        const range rows{.step = quarter >= 2 ? -1 : 1};
        const range columns{.step = quarter == 1 || quarter == 2 ? -1 : 1};
        opslib::axes order = quarter % 2 == 1 ? opslib::axes{1, 0} : opslib::axes{0, 1};
        while (order.size() < in.rank()) order.push_back(std::ssize(order));
        return slice_op({rows, columns}) | permute_op(order);
    }

    std::string to_string() const { return "rot90(" + std::to_string(turns) + ")"; }
};

static_assert(opslib::fusable_op<rot90>);

int main() {
    const std::vector<std::int32_t> numbers{1, 2, 3, 4, 5, 6};
    const view src(numbers, {2, 3});
    std::vector<std::int32_t> turned(6);

    opslib::run(opslib::cpu, rot90{}, src, view(turned, {3, 2})).check();
    expect(turned == std::vector{3, 6, 2, 5, 1, 4}, "a quarter turn");

    const auto chain = rot90{2} | rot90{1} | slice_op({all, range{.step = -1}});
    std::cout << chain << '\n';
    const auto plan = *make_plan(opslib::cpu, chain, src, view(turned, {3, 2}));
    plan.run(numbers.data(), turned.data()).check();
    expect(turned == std::vector{1, 4, 2, 5, 3, 6}, "three turns and a mirror, in one pass");

    expect(*opslib::infer_shape(rot90{-1}, {opslib::unknown, 8, 3}) == shape{8, opslib::unknown, 3},
           "inference comes with the expansion");
    expect(opslib::infer_shape(rot90{}, {5}).error().message() ==
               "rot90: needs 2 axes or more, but the tensor has 1",
           "a failure names the op");
}
