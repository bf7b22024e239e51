// Chains whose ops and element types are chosen at run time, so that one compiled copy of the
// library runs them all.
#pragma once

#include <complex>
#include <string>
#include <variant>
#include <vector>

#include <opslib/core.hpp>
#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/kernel.hpp>
#include <opslib/numeric/conversion.hpp>

namespace opslib::test {

using bytes = std::vector<std::byte>;
using detail::formula;
using detail::residence;

struct convert {
    formula kind;
    dtype to = detail::opaque;  // the same type
    std::vector<std::complex<double>> a = {1};
    std::vector<std::complex<double>> b = {0};
    index_t axis = -1;  // for more than one pair
    float8_mode mode = {};
};

struct pad_around {
    std::vector<index_t> amounts;  // on both sides of each axis
    double value;
};

/// Row-major, the strides given, or a format tag.
using layout = std::variant<std::monostate, std::vector<index_t>, std::string>;

struct recipe {
    dtype from;
    std::vector<index_t> extents;
    std::vector<std::variant<convert, pad_around>> steps;
    layout src = {};
    layout dst = {};

    dtype to() const;
    std::vector<index_t> result_extents() const;
    /// From the lowest byte of a tensor to its highest.
    std::size_t src_bytes() const;
    std::size_t dst_bytes() const;
    std::string text() const;
};

struct instruction_set {
    std::string name;
    detail::pass_list passes;
    detail::kernel_list movers;
};

/// Those of opslib::dispatch that this processor has, the widest last.
const std::vector<instruction_set>& instruction_sets();

struct engine {
    const instruction_set* code = nullptr;  // null for the reference
    residence level = residence::core;      // the least that the kernel is told
    /// Runs each job in so many parts, last first.
    index_t shares = 1;
};

/// The pointers are to the tensors' lowest bytes. Throws if the call is refused, or if tuned code
/// takes it element by element.
void run_recipe(const recipe& call, const engine& how, const std::byte* src, std::byte* dst);

}  // namespace opslib::test
