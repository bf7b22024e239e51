// The tables in test/conformance/, as ops and answers that depend on no backend.
#pragma once

#include "support/move_case.hpp"

namespace opslib::test {

/// One row. The source is row-major and holds 0, 1, 2, ...
template <class Op>
struct table_case {
    std::string label;
    shape in;
    result<Op> operation;      ///< Without a value only where `slice_op::parse` refuses the row.
    std::optional<shape> out;  ///< None if the row must be refused.
    std::vector<index_t> values;
};

/// A row of formats.tsv. The source is row-major and holds 1, 2, 3, ...
struct format_case {
    std::string label;
    shape extents;
    std::string tag;
    std::vector<index_t> storage;  ///< The whole destination, with its padding as 0.
};

std::vector<table_case<permute_op>> permute_table();
std::vector<table_case<slice_op>> numpy_table();
std::vector<table_case<slice_op>> onnx_table();
std::vector<table_case<slice_op>> tensorflow_table();
std::vector<format_case> format_table();

/// Every row of the five tables that is not refused, and each format read back as well.
std::vector<move_case> conformance_moves();

}  // namespace opslib::test
