// What the caller gave, without its types and addresses. These are plain data that all instruction
// sets share, so a planner that was compiled elsewhere can take them.
#pragma once

#include <opslib/call/any_arrangement.hpp>
#include <opslib/call/op_ref.hpp>
#include <opslib/call/selection.hpp>
#include <opslib/core/callback.hpp>
#include <opslib/core/list_view.hpp>
#include <opslib/numeric/number.hpp>

namespace opslib::detail {

// A range or a tuple of views.
struct view_list {
    using check = callback<status(const any_arrangement&)>;

    std::size_t size = 0;
    const void* views = nullptr;
    status (*visit)(const void* views, check) = nullptr;

    // Until one fails.
    OPSLIB_INLINE status check_each(check each) const { return visit(views, each); }
};

enum class call_kind { chain, concat, split, fill, picks };

// Each kind has only some of the members. All that they refer to must outlive this.
struct call_arguments {
    call_kind kind;
    std::string_view kernel = {};  // forced, unless empty
    bool runs_once = false;        // so its planning has to be repaid by that run
    op_ref operation = {};
    const any_arrangement* src = nullptr;
    const any_arrangement* indices = nullptr;
    const any_arrangement* dst = nullptr;
    list_view<const any_arrangement> scales = {};  // of a blocked op, and then any zero points
    view_list parts = {};  // the sources of a concat, or the destinations of a split
    index_t axis = 0;
    pick_rule picking = {};
    // A fill has one of the two.
    const number* value = nullptr;
    const void* element = nullptr;
};

}  // namespace opslib::detail
