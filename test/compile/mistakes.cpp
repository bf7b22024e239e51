// Must not compile. Each mistake follows the words that its error must hold.
#include <opslib/opslib.hpp>

using namespace opslib;

// expect: A format tag must start with axis letters
format<"8b"> no_axes;
// expect: An axis appears twice in this format tag
format<"abb"> repeated_axis;
// expect: An axis is missing from this format tag
format<"nchw"> missing_axis;
// expect: a format tag takes only blocks
format<"aB8"> malformed_block;
// expect: A block of this format tag is empty or too large
format<"aB0b"> empty_block;
// expect: A format tag takes at most 12 blocks
format<"A2a2a2a2a2a2a2a2a2a2a2a2a2a"> too_many_blocks;
// expect: Write an axis that has a block as a capital letter
format<"abcd8b"> no_capital;
// expect: An axis written as a capital letter needs a block
format<"aBcd"> no_block;
// expect: The extents of fixed<...> must not be negative
fixed<4, -1> negative_extent;
// expect: the element type must be trivially copyable
view<std::string> strings(nullptr, {1});

struct nameless {
    status infer_shapes(std::span<const shape>, std::span<shape>) const;
};
struct without_inference {
    static constexpr std::string_view name = "without_inference";
};
struct without_run : nameless {
    static constexpr std::string_view name = "without_run";
};

void calls(view<float> any, view<float, fixed<2, 3>> wide, view<float, fixed<3, 2>> tall) {
    // expect: permute<...> must list each axis
    (void)permute<0, 0>(reference, any, any);
    // expect: permute<...> must list each axis
    (void)permute<0, 2>(reference, any, any);
    // expect: permute<...> must list as many axes as the layouts have
    (void)permute<2, 0, 1>(reference, wide, tall);
    // expect: permute<...> must list as many axes as the layouts have
    (void)permute<1, 0>(reference, view<float, nchw>(nullptr, {1, 1, 1, 1}), any);
    // expect: fixed extents in the permuted order
    (void)permute<1, 0>(reference, wide, wide);
    // expect: fixed extents.
    (void)copy(reference, wide, tall);
    // expect: The destination is a view of const
    (void)copy(reference, any, view<const float>(any));
    // expect: Give the destination the element type
    (void)copy(reference, any, view<double>(nullptr, {1}));
    // expect: Give the destination the element type
    (void)run(reference, cast_op<half>{}, any, any);
    // expect: Give the destination the element type
    (void)concat(reference, {any, any}, view<int>(nullptr, {1}), 0);
    // expect: A conversion does not take this element type
    (void)run(reference, affine_op(2), view<bool*>(nullptr, {1}), any);
    // expect: Pass indices that are integers of 32 or 64 bits
    (void)scatter_nd(reference, any, view<short>(nullptr, {1}), any);
    // expect: Pass this op one source and one destination
    (void)run(reference, copy_op{}, std::tie(any, any), any);
    // expect: into_op must be the last op of its chain
    (void)(into_op({all}) | copy_op{});
    // expect: into_op has no view
    (void)view_of(into_op({all}), any);
    // expect: Give the op a name
    (void)run(reference, nameless{}, any, any);
    // expect: Give the op a const member infer_shapes
    (void)run(reference, without_inference{}, any, any);
    // expect: Give the op a const member run
    (void)run(reference, without_run{}, any, any);
    // expect: Only built-in ops and ops with expand() can be chained
    (void)(without_run{} | copy_op{});
    // expect: Only built-in ops and ops with expand() have plans
    (void)make_plan(reference, without_run{}, any, any);
}

// expect: Write one -> between the two sides
rearrange_op<"a b"> no_arrow;
// expect: Write one -> between the two sides
rearrange_op<"a -> a -> a"> two_arrows;
// expect: Write only names, 1, parentheses and ...
rearrange_op<"a, b -> b a"> comma;
// expect: Balance the parentheses
rearrange_op<"(a b -> b a)"> left_open;
// expect: Balance the parentheses
rearrange_op<"a b -> b) a"> never_opened;
// expect: Flatten the nested parentheses
rearrange_op<"a b -> (a (b))"> nested;
// expect: The only number in a rearrange pattern is 1
rearrange_op<"(a 2) -> a 2"> anonymous;
// expect: Start the name of an axis with a letter
rearrange_op<"2d _ -> _ 2d"> bad_name;
// expect: Write each name, and the ellipsis, once
rearrange_op<"a a -> a"> repeated_on_left;
// expect: Write each name, and the ellipsis, once
rearrange_op<"... a -> ... a ..."> repeated_on_right;
// expect: Take the ellipsis out of its parentheses
rearrange_op<"(...) a -> a ..."> grouped_ellipsis;
// expect: is missing on the right of this pattern
rearrange_op<"a ... -> a"> dropped;
// expect: is missing on the left of this pattern
rearrange_op<"a -> a b"> invented;
// expect: The only number on the left of a repeat pattern is 1
auto number_on_left = repeat_op::from_einops<"(a 2) -> a 2">();
// expect: Write a length that is positive
auto no_copies = repeat_op::from_einops<"a -> a 0">();
// expect: Write the ellipsis on the left of this pattern too
auto new_ellipsis = repeat_op::from_einops<"a -> a ...">();
// expect: Shorten this pattern
rearrange_op<"1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 ->"> too_long;

void operators(view<float> any, view<int> indices) {
    // expect: A conversion makes new elements, so it has no view
    (void)view_of(flip_op(0) | cast_op<double>{}, any);
    // expect: Pass indices that are integers of 32 or 64 bits
    (void)gather(reference, any, any, any, 0);
    // expect: Give the destination the element type
    (void)gather(reference, any, indices, view<unsigned>(nullptr, {1}), 0);
    // expect: The destination is a view of const
    (void)gather(reference, indices, indices, view<const int>(indices), 0);
    // expect: Give the destination the element type
    (void)scatter(reference, any, indices, any, 0, cast_op<double>{});
    // expect: Pass built-in ops, or ops with expand(), to apply on the way
    (void)gather(reference, any, indices, any, 0, without_run{});
}
