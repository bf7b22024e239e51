#include "support/operation.hpp"

#include <numeric>

namespace bench {

opslib::slice_op slice_of(const problem& task) {
    return opslib::slice_op::parse(task.has_slice() ? task.text.slice : "").value();
}

operation operation_of(const problem& task) {
    return slice_of(task) | opslib::broadcast_op(opslib::shape(task.repeated)) |
           opslib::permute_op(opslib::axes(task.order));
}

opslib::blocked layout_of(std::string tag, std::size_t rank) {
    if (tag == "-") {
        tag.resize(rank);
        std::iota(tag.begin(), tag.end(), 'a');
    }
    return opslib::blocked::parse(tag).value();
}

opslib::any_layout any_layout_of(const std::string& tag) {
    if (tag == "-") return opslib::row_major{};
    return opslib::blocked::parse(tag).value();
}

}  // namespace bench
