// The steps of an `any_op` in their order.
#pragma once

#include <opslib/any/step.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A template, so that a file that finds the `any_op_code` elsewhere compiles none of it.
template <class Step = shared<any_step>>
class step_sequence final : public any_steps {
public:
    static void add(step_list& list, const Step& next) {
        any_steps* const own = next && !list.failed ? unshare(list) : nullptr;
        list.failed = !own || !own->steps.push_back(next);
        if (list.failed) return;
        const op_facts &before = own->facts, &added = next->facts;
        own->facts = {added.name, before.is_linear && added.is_linear,
                      before.writes_part || added.writes_part,
                      before.accumulates || added.accumulates};
    }

    static void add_all(step_list& list, const step_list& other) {
        const shared<any_steps> held = other.all;  // `other` may be the same list
        list.failed |= other.failed;
        if (!list.all)
            list.all = held;
        else if (held)
            for (const Step& next : held->steps) add(list, next);
    }

    explicit step_sequence(const op_facts& known) : any_steps(known) {}

    status map_source(trace& view) const override {
        return each([&](const any_step& next) { return next.map_source(view); });
    }
    status map_destination(window& view) const override {
        if (!facts.writes_part) return {};
        return each([&](const any_step& next) { return next.map_destination(view); });
    }
    status map_type(dtype& type) const override {
        return each([&](const any_step& next) { return next.map_type(type); });
    }
    OPSLIB_TEXT std::string text() const override {
        std::string line;
        for (const Step& next : steps) line.append(line.empty() ? "" : " | ").append(next->text());
        return line;
    }

private:
    // Gives the list a sequence that no other list has. Null if there is no memory.
    static any_steps* unshare(step_list& list) {
        any_steps* const old = list.all.get();
        if (old && __atomic_load_n(&old->owners, __ATOMIC_ACQUIRE) == 1) return old;
        const shared<step_sequence> own = share_new<step_sequence>(list.facts());
        if (own && old) own->steps = old->steps;
        if (!own || own->steps.failed()) return nullptr;
        list.all = own;
        return own.get();
    }

    // Until one fails.
    status each(callback<status(const any_step&)> map) const {
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const status mapped =
                is_misplaced(i) ? blame(not_last, *steps[i]->facts.name) : map(*steps[i]);
            if (!mapped) return steps.size() == 1 ? mapped : after_steps(i, mapped);
        }
        return {};
    }

    // What `chain` asks at compile time: only each other may follow `into_op` and `accumulate_op`.
    bool is_misplaced(std::size_t position) const {
        const op_facts& own = steps[position]->facts;
        const std::size_t later = steps.size() - 1 - position;
        if (later == 0 || !(own.writes_part || own.accumulates)) return false;
        const op_facts& next = steps[position + 1]->facts;
        return later > 1 || !(own.writes_part ? next.accumulates : next.writes_part);
    }

    static constexpr status not_last{errc::invalid_argument, "it must be the last op of its chain"};
};

}  // namespace opslib::detail::inline OPSLIB_ISA
