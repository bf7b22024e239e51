#include "support/check.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "support/element_sizes.hpp"
#include "support/operation.hpp"

namespace bench {
namespace {

// A source repeats one pattern, so the check looks its values up in the cache instead of striding
// through memory. The period is prime: a wrong stride or offset is unlikely to be a multiple of it.
constexpr index_t period = 65521;
constexpr index_t widest_element = 16;

const std::byte* pattern() {
    static const std::vector<std::byte> bytes = [] {
        std::minstd_rand random;
        std::vector<std::byte> made(period + widest_element);
        for (std::byte& value : made) value = static_cast<std::byte>(1 + random() % 120);
        std::copy_n(made.begin(), widest_element, made.begin() + period);
        return made;
    }();
    return bytes.data();
}

// Walks the output in order. Positions and steps are bytes of the source, modulo the period.
template <std::size_t Size>
class output_walk {
public:
    output_walk(const window& output, const std::byte* dst) : extents_(output.extents), next_(dst) {
        for (const index_t stride : output.strides) steps_.push_back(position_of(stride));
        if (extents_.empty()) extents_ = steps_ = {1};
    }

    static index_t position_of(index_t elements) {
        return (elements * index_t{Size} % period + period) % period;
    }

    bool matches(std::size_t axis, index_t position) {
        const index_t step = steps_[axis];
        const bool innermost = axis + 1 == extents_.size();
        for (index_t left = extents_[axis]; left > 0; --left) {
            if (!(innermost ? next_matches(position) : matches(axis + 1, position))) return false;
            position += position + step < period ? step : step - period;
        }
        return true;
    }

private:
    bool next_matches(index_t position) {
        next_ += Size;
        return std::memcmp(next_ - Size, pattern_ + position, Size) == 0;
    }

    numbers extents_;
    numbers steps_;
    const std::byte* next_;
    const std::byte* pattern_ = pattern();
};

opslib::detail::geometry geometry_of(const numbers& shape, const std::string& tag) {
    opslib::detail::geometry placed;
    opslib::detail::place(layout_of(tag, shape.size()), shape, placed).check();
    return placed;
}

// With formats, each element is looked up by its index, and all other bytes must be zero.
bool is_formatted_output(const problem& task, const std::byte* dst) {
    const opslib::detail::geometry from = geometry_of(task.shape, task.text.from);
    const opslib::detail::geometry to = geometry_of(task.output.extents, task.text.to);
    for (index_t element = 0; element < to.count; ++element) {
        index_t written = 0;
        index_t row_major_source = task.output.offset;
        index_t rest = element;
        for (std::size_t axis = to.axes.size(); axis-- > 0; rest /= to.axes[axis].extent) {
            written += to.offset(axis, rest % to.axes[axis].extent);
            row_major_source += task.output.strides[axis] * (rest % to.axes[axis].extent);
        }
        index_t read = 0;
        rest = row_major_source;
        for (std::size_t axis = from.axes.size(); axis-- > 0; rest /= task.shape[axis])
            read += from.offset(axis, rest % task.shape[axis]);
        if (!std::equal(dst + written * task.element_size, dst + (written + 1) * task.element_size,
                        pattern() + read * task.element_size % period))
            return false;
    }
    return std::count(dst, dst + task.dst_bytes, std::byte{0}) ==
           task.dst_bytes - to.count * task.element_size;
}

}  // namespace

void fill_source(std::byte* src, index_t bytes) {
    for (index_t done = 0; done < bytes; done += period)
        std::copy_n(pattern(), std::min(period, bytes - done), src + done);
}

bool is_output(const problem& task, const std::byte* dst) {
    if (task.has_formats()) return is_formatted_output(task, dst);
    return visit_element_size(task.element_size, [&](auto size) {
        output_walk<size> walk(task.output, dst);
        return walk.matches(0, walk.position_of(task.output.offset));
    });
}

}  // namespace bench
