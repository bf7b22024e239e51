// A file of a runtime: on `dispatch` with DISPATCH, and else on `cpu` under an explicit
// instantiation. measure-time compiles it too, without EVERY_CALL.
#include <opslib/any.hpp>

#if defined(DISPATCH)
#include <opslib/dispatch.hpp>
#define BACKEND dispatch
#else
#define BACKEND cpu
extern template class opslib::host_engine<opslib::cpu_t>;
#endif

using namespace opslib;

any_op chain_of(const shape& numbers, dtype type, const quantization& pairs,
                const std::string& pattern) {
    any_op chain = reshape_op(numbers);
    chain |= permute_op(numbers);
    chain |= slice_op({range{1}});
    chain |= pad_op(numbers, numbers);
    chain |= any_op::rearrange(pattern, {{"p", 2}});
    chain |= any_op::cast(type);
    chain |= any_op::quantize(type, pairs);
    chain |= cast_op<float>{};
    return chain;
}

status plan_and_run(const any_op& chain, const any_const_view& src, void* dst) {
    const result<shape> extents = infer_shape(chain, src.shape());
    const result<dtype> type = infer_dtype(chain, src.type());
    if (!extents || !type) return extents ? type.error() : extents.error();
    const result<any_plan> made = make_plan(BACKEND, chain, src, any_view(dst, *type, *extents));
    return made ? made->run(src.data(), dst) : made.error();
}

#if defined(EVERY_CALL)

struct some_executor {
    static std::size_t concurrency();
    static void parallel_for(std::size_t count, const auto& body) { body(count); }
};

std::string other_calls(const any_op& chain, const any_view& a, const any_view& b) {
    some_executor threads;
    can_run(BACKEND, chain, a, b).check();
    run(BACKEND.on(threads), chain, a, b).check();
    concat(BACKEND, {a, a}, b, 0, chain).check();
    split(BACKEND, a, {a, b}, 0, chain).check();
    fill(BACKEND, a, 1).check();
    gather(BACKEND, a, a, b, 0).check();
    gather(BACKEND, a, a, b, 0, chain).check();
    scatter(BACKEND.on(threads), a, a, b, 0, chain).check();
    make_scatter_nd_plan(BACKEND, a, a, b)->run(a.data(), a.data(), b.data()).check();
    const plan_options first{kernels_for(BACKEND, chain, a, b)->front()};
    return to_string(chain) + to_string(*make_plan(BACKEND, chain, a, b, first));
}

status typed_calls(const view<const float>& src, const view<float, nChw8c>& dst) {
    const auto chain = reshape_op({1, -1, 2, 2}) | pad_op({0, 0, 1, 1}, {0, 0, 1, 1});
    run(BACKEND, chain | cast_op<half>{} | cast_op<float>{}, src, dst).check();
    return make_plan(BACKEND, chain, src, dst)->run(src.data(), dst.data());
}

#endif
