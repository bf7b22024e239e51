// What an OpenCL kernel is, and every decision about one launch of it. Needs no OpenCL header.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include <opslib/lower/nest.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

inline constexpr index_t widest_word = 16;
inline constexpr index_t longest_pack = 4;   // elements in one access
inline constexpr index_t bank_bytes = 4;     // of local memory
inline constexpr index_t sector_bytes = 32;  // of main memory
inline constexpr index_t warp = 32;

// The defaults are the most that the kernels use; a device's reports lower them.
struct device_limits {
    index_t group_size = 256;  // a power of two
    // Small enough that several work-groups share a compute unit.
    index_t local_bytes = index_t{18} * 1024;
    index_t item_bytes = 64;  // that a work-item reads, at most: a power of two
    // OpenCL reports no limit for a launch, and this is the smallest that GPUs have.
    index_t groups = 65535;
    // The words that a launch may span, so that kernels add 32-bit offsets to a 64-bit base.
    index_t span = index_t{1} << 30;
    index_t compute_units = 1;
    bool has_room_for_scales = false;  // among any kernel's arguments
    bool is_cpu = false;
    bool has_doubles = true;
    bool has_local_memory = true;  // that is faster than main memory
    bool is_rusticl = false;       // whose compiler has faults that the kernels avoid

    constexpr void lower_group_size(std::size_t most) {
        group_size = as_index(std::bit_floor(std::min(as_size(group_size), most)));
    }

    // For work-items that take `each` of `count` things. Smaller, where there would be too few
    // groups to keep every compute unit busy.
    constexpr index_t group_size_for(index_t count, index_t each) const {
        index_t size = group_size;
        while (size > 2 * warp && count < 4 * compute_units * size * each) size /= 2;
        return size;
    }
};

// The powers of two, up to `widest_word`, that divide the two tensors' addresses.
struct alignments {
    index_t src = widest_word;
    index_t dst = widest_word;
};

constexpr index_t alignment_of(index_t bits) {
    return index_t{1} << std::countr_zero(static_cast<std::uint64_t>(bits | widest_word));
}

// What every full-profile device accepts.
inline constexpr std::size_t argument_bytes = 1024;
inline constexpr std::size_t scale_argument_bytes = 32;  // which only a few settings leave room for
// These three make a kernel's arguments fit `argument_bytes`.
inline constexpr std::size_t max_piece_loops = 24;
inline constexpr std::size_t max_device_loops = 38;  // even: kernels copy them in pairs
inline constexpr std::size_t max_settings = 11;

// A launch adds two loops to a piece's at the most, and then the axes that indices choose along.
inline constexpr std::size_t max_chosen_axes = max_device_loops - max_piece_loops - 2;

enum class index_use { none, gather, scatter, claim };

struct chosen_axis {
    index_t extent;
    index_t stride;  // in bytes
    index_t place;   // of its index in a tuple
};

// The indices of a gather or a scatter.
struct index_format {
    index_use use = index_use::none;
    bool is_wide = false;  // of 64 bits, and not 32
    bool is_signed = false;
    inline_list<chosen_axis, max_chosen_axes> axes;

    constexpr index_format() {}  // NOLINT: `= default` would zero every axis

    void fields(auto& visit) {
        visit(use);
        if (use != index_use::none) visit(is_wide, is_signed, axes);
    }

    // What remains of the tensors' alignments once any index has shifted one.
    constexpr alignments shifted(alignments base) const {
        index_t& chosen = use == index_use::gather ? base.src : base.dst;
        for (const chosen_axis& axis : axes) chosen = alignment_of(chosen | axis.stride);
        return base;
    }
};

// A nest that one launch can run. Its element is one word of 1 to 16 bytes, and it has a loop.
// If it converts, `element` is 1 and its strides count elements; its offsets still count bytes.
struct piece : nest {
    alignments base = {};  // of the tensors, to which the offsets add

    // The sizes of the two element types. Zero unless it converts.
    index_t in_size = 0;
    index_t out_size = 0;
    // The way through a conversion's coefficients.
    std::uint32_t table_offset = 0;
    std::array<std::uint32_t, max_piece_loops> tables = {};  // for each loop
    bool has_scales = false;                                 // in tensors of the call
    bool packs = false;
    bool keeps_low_nibbles = false;
    // The way from a byte's first element to its second, if it writes both.
    index_t nibble_src = 0;
    std::uint32_t nibble_table = 0;
    // The way through the indices, if it has any.
    index_format indices = {};
    std::uint32_t index_offset = 0;
    std::array<std::uint32_t, max_piece_loops> index_strides = {};

    void fields(auto& visit) {
        nest::fields(visit);
        visit(in_size, out_size, table_offset, has_scales, packs, keeps_low_nibbles, nibble_src,
              nibble_table, indices, index_offset);
        for (std::size_t i = 0; i < loops.size() && converts(); ++i) visit(tables[i]);
        for (std::size_t i = 0; i < loops.size() && picks(); ++i) visit(index_strides[i]);
    }

    constexpr bool picks() const { return indices.use != index_use::none; }
    constexpr bool converts() const { return in_size != 0; }
    constexpr index_t read_size() const { return converts() ? in_size : element; }
    constexpr index_t written_size() const { return converts() ? out_size : element; }
};

// Modulo 2^32, as kernels count.
constexpr std::uint32_t bits_of(index_t number) { return static_cast<std::uint32_t>(number); }

// A loop as kernels see it. Strides count elements.
struct device_loop {
    std::uint32_t extent;
    // For n < 2^31, n / extent is (n + (n * magic >> 32)) >> bit_width(extent - 1).
    std::uint32_t magic;
    std::uint32_t src;
    std::uint32_t dst;
    std::uint32_t table;  // through coefficients
    std::uint32_t edge;   // through indices, or see kernels/packed_edges.hpp
};

constexpr device_loop to_device(const loop& level, index_t table = 0, index_t edge = 0) {
    const auto extent = static_cast<std::uint64_t>(level.extent);
    const std::uint64_t magic = ((std::bit_ceil(extent) - extent) << 32) / extent + 1;
    return {bits_of(level.extent), static_cast<std::uint32_t>(magic),
            bits_of(level.src),    bits_of(level.dst),
            bits_of(table),        bits_of(edge)};
}

// As in kernels/prelude.hpp.
constexpr std::uint32_t take_digit(std::uint32_t& index, const device_loop& level) {
    const std::uint32_t whole = index;
    const auto high = static_cast<std::uint32_t>(std::uint64_t{whole} * level.magic >> 32);
    index = (whole + high) >> std::bit_width(level.extent - 1);
    return whole - index * level.extent;
}

constexpr loop in_steps_of(const loop& level, index_t step) {
    return {divide_up(level.extent, step), level.src * step, level.dst * step};
}

// What a kernel is compiled for. Its source sees each member as a macro.
struct variant {
    index_t word = 0;  // unless it converts
    // The elements in one load and in one store.
    index_t loaded = 1;
    index_t stored = 1;
    index_t item_elements = 0;  // that a work-item of a GPU has in flight
    // Whether coefficients differ among the elements of a pack, and among a work-item's packs.
    bool pairs_by_element = false;
    bool pairs_by_slot = false;
    index_use indices = index_use::none;

    void fields(auto& visit) {
        visit(word, loaded, stored, item_elements, pairs_by_element, pairs_by_slot, indices);
    }
    friend auto operator<=>(const variant&, const variant&) = default;
};

class device_function;
struct kernel;

struct launch {
    const kernel* chosen = nullptr;
    variant form;
    const device_function* function = nullptr;  // once it is built
    piece work;
    index_t groups = 1;
    index_t group_size = 1;
    index_t local_bytes = 0;
    // For printing: the words that a work-group reads and writes in a row. Zero without tiles.
    index_t read_run = 0;
    index_t write_run = 0;

    std::array<device_loop, max_device_loops> loops{};
    index_t loop_count = 0;
    // The kernel's own arguments, which follow the common ones.
    inline_list<std::uint32_t, max_settings> settings;

    void fields(auto& visit) {
        visit(chosen, form, function, work, groups, group_size, local_bytes, read_run, write_run,
              settings, loop_count);
        for (index_t i = 0; i < loop_count; ++i) visit(loops[as_size(i)]);
    }

    constexpr void add_loop(const loop& level, index_t table = 0, index_t index_stride = 0) {
        loops[as_size(loop_count++)] =
            to_device({level.extent, level.src / work.element, level.dst / work.element}, table,
                      index_stride);
    }
    constexpr void add_own_loop(std::size_t position) {
        add_loop(work.loops[position], work.tables[position], work.index_strides[position]);
    }

    // Every loop, for work-items that take `slots` packs each. Gives the number of packs.
    constexpr index_t spread(index_t slots, const device_limits& limits) {
        add_loop(in_steps_of(work.loops[0], form.stored), work.tables[0] * form.stored,
                 work.index_strides[0] * form.stored);
        for (std::size_t i = 1; i < work.loops.size(); ++i) add_own_loop(i);
        const index_t packs = work.count() / form.stored;
        group_size = limits.group_size_for(packs, slots);
        groups = divide_up(packs, group_size * slots);
        return packs;
    }

    constexpr void set(std::initializer_list<integer> values) {
        for (const integer value : values)
            settings.push_back(static_cast<std::uint32_t>(value.value));
    }
};

enum class fit { cannot, poor, good };

inline fit suits_any(const piece&, const device_limits&) { return fit::good; }

enum class made_for { cpus, gpus };

struct kernel {
    std::string_view name;                    // a string literal
    std::array<std::string_view, 4> sources;  // which follow the prelude, and define `NAME`
    // The reference kernel has none of these. A rating is for the devices that it is made for.
    made_for devices = {};
    fit (*rate)(const piece&, const device_limits&) = nullptr;
    void (*prepare)(launch&, const device_limits&) = nullptr;

    constexpr bool is_for(const device_limits& limits) const {
        return (devices == made_for::cpus) == limits.is_cpu;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
