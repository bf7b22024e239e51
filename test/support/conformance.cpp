#include "support/conformance.hpp"

#include "support/tsv.hpp"

namespace opslib::test {
namespace {

std::vector<tsv_row> rows_of(const char* table) {
    return read_tsv(std::filesystem::path(OPSLIB_CONFORMANCE_DIR) / table);
}

template <class Op>
std::vector<table_case<Op>> read_table(const char* table, result<Op> (*op_of)(const tsv_row&)) {
    std::vector<table_case<Op>> cases;
    for (const tsv_row& row : rows_of(table)) {
        std::optional<shape> out;
        if (row.text("out_shape") != "error") out = shape(row.numbers("out_shape"));
        cases.push_back({row.label, row.numbers("shape"), op_of(row), out, row.numbers("values")});
    }
    return cases;
}

template <class Op>
void add_moves(const std::vector<table_case<Op>>& table, std::vector<move_case>& moves) {
    for (const table_case<Op>& row : table) {
        if (!row.out) continue;
        move_case& move = moves.emplace_back(
            plain_move(row.label, tensor_spec::dense(row.in), tensor_spec::dense(*row.out)));
        if constexpr (std::same_as<Op, slice_op>)
            move.slice = *row.operation;
        else
            move.order = row.operation->order();
        move.sources = row.values;
    }
}

void add_moves(const format_case& row, std::vector<move_case>& moves) {
    const tensor_spec dense = tensor_spec::dense(row.extents);
    const tensor_spec tagged = tensor_spec::with_tag(row.extents, row.tag);
    move_case there = plain_move(row.label, dense, tagged);
    move_case back = plain_move(row.label + " read back", tagged, dense);
    back.sources.resize(detail::as_size(dense.storage));
    for (const index_t value : row.storage) {
        if (value != 0) back.sources.at(detail::as_size(value - 1)) = std::ssize(there.sources);
        there.sources.push_back(value == 0 ? zero_padding : value - 1);
    }
    moves.push_back(there);
    moves.push_back(back);
}

}  // namespace

std::vector<table_case<permute_op>> permute_table() {
    return read_table<permute_op>("permute.tsv", [](const tsv_row& row) -> result<permute_op> {
        return permute_op(row.numbers("perm"));
    });
}

std::vector<table_case<slice_op>> numpy_table() {
    return read_table<slice_op>(
        "slice_numpy.tsv", [](const tsv_row& row) { return slice_op::parse(row.text("index")); });
}

std::vector<table_case<slice_op>> onnx_table() {
    return read_table<slice_op>("slice_onnx.tsv", [](const tsv_row& row) -> result<slice_op> {
        return slice_op::from_onnx(row.numbers("starts"), row.numbers("ends"), row.numbers("axes"),
                                   row.numbers("steps"));
    });
}

std::vector<table_case<slice_op>> tensorflow_table() {
    return read_table<slice_op>("slice_tensorflow.tsv", [](const tsv_row& row) -> result<slice_op> {
        const auto mask = [&](const char* name) { return std::stoi(row.text(name)); };
        return slice_op::from_tensorflow(
            row.numbers("begin"), row.numbers("end"), row.numbers("strides"),
            {mask("begin_mask"), mask("end_mask"), mask("ellipsis_mask"), mask("new_axis_mask"),
             mask("shrink_axis_mask")});
    });
}

std::vector<format_case> format_table() {
    std::vector<format_case> cases;
    for (const tsv_row& row : rows_of("formats.tsv"))
        cases.push_back(
            {row.label, row.numbers("shape"), row.text("format"), row.numbers("storage")});
    return cases;
}

std::vector<move_case> conformance_moves() {
    std::vector<move_case> moves;
    add_moves(permute_table(), moves);
    for (const auto table : {numpy_table, onnx_table, tensorflow_table}) add_moves(table(), moves);
    for (const format_case& row : format_table()) add_moves(row, moves);
    return moves;
}

}  // namespace opslib::test
