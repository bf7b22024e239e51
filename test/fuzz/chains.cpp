// Any call, on any layouts, at any address and with any overlap: every tuned kernel against the
// reference.
#include "fuzz/memory.hpp"
#include "fuzz/tally.hpp"
#include "fuzz/tuning.hpp"

namespace opslib::fuzz::chains {
namespace {

// The step that a refusal names, or 0.
std::size_t step_named(const status& refusal) {
    const std::string message = refusal.message();
    std::size_t number = 0;
    char comma = 0;
    return std::sscanf(message.c_str(), "step %zu%c ", &number, &comma) == 2 && comma == ','
               ? number
               : 0;
}

class trial {
public:
    trial(input& in, const drawn_call& given) : given_(given), places_(in, given) {
        current = this;
        complete_subject = [] { current->describe(); };
    }
    ~trial() { complete_subject = nullptr; }

    bool succeeds() const { return static_cast<bool>(right_); }

    // The right answer is that of sources which no destination overlaps.
    void run_reference() {
        addresses lowest = places_.reset(expected_);
        std::copy_n(places_.reset(memory_).begin(), given_.sources, lowest.begin());
        found_ = right_ = run_call(given_, lowest, way::on_reference);
        require(given_.outcome != (right_ ? verdict::is_refused : verdict::succeeds),
                "valid calls succeed, and invalid ones are refused");
        require(right_ || expected_ == places_.initial(), "a refused call has written nothing");
        if (given_.faulty_step != 0) require_step(right_, given_.faulty_step);
    }

    void check_inference() {
        const drawn_chain& chain = given_.chain;
        if (!chain.type || chain.is_vague) return;
        const tensor& src = given_.tensors[0];

        doing_ = "infer_shape";
        const result<shape> extents = infer_shape(chain.whole, src.extents);
        found_ = extents ? status() : extents.error();
        require(extents || !right_, "inference takes what a call takes");
        if (chain.is_tame || !extents) require_step(found_, chain.refused_by_infer_shape.number);
        if (extents && chain.refused_by_infer_shape.number == 0)
            require(*extents == chain.extents, "the shape is that of the steps in turn");

        doing_ = "infer_dtype";
        const result<dtype> type = infer_dtype(chain.whole, src.label);
        found_ = type ? status() : type.error();
        if (src.type->kind == family::opaque || src.label != src.type->number)
            return require(found_.code() == errc::unsupported, "an unlisted type has no result");
        require_step(found_, chain.refused_by_infer_dtype.number);
        require(!type || *type == chain.type->number, "the type is that of the steps in turn");
    }

    void compare_backends(bool is_large) {
        compare("a direct call", way::directly);
        if (given_.overlaps) compare("the reference, with overlap", way::on_reference);
        if (given_.kind != call_kind::run) {
            if (is_large) compare("a call on threads", way::on_threads);
            return;
        }

        doing_ = "kernels_for";
        const addresses lowest = places_.reset(memory_);
        const auto kernels =
            with_views(given_, lowest, [](const auto& call) { return call.kernels(); });
        require_status(kernels ? status() : kernels.error());
        if (!kernels) return compare("a plan", way::on_threads);
        for (const std::string_view kernel : *kernels)
            if (kernel != "reference") compare(kernel, way::on_threads, kernel);
    }

    void compare_can_run() {
        if (given_.kind != call_kind::run) return;
        doing_ = "can_run";
        const addresses lowest = places_.reset(memory_);
        require_status(with_views(given_, lowest, [](const auto& call) { return call.can_run(); }));
    }

    // Each source goes through dense tensors, and the call keeps only the steps that must be last.
    void compare_steps_in_turn(index_t most_elements) {
        const drawn_chain& chain = given_.chain;
        if (!right_ || chain.steps.empty() || !chain.is_tame) return;
        for (const step& each : chain.steps)
            if (each.extents.count() > most_elements) return;
        doing_ = "the steps one at a time";
        addresses lowest = places_.reset(memory_);
        buffers results(given_.sources);
        call rest = given_;
        rest.operation = {};
        for (const step& each : chain.steps) {
            if (each.must_be_last()) {
                rest.operation |= each.operation;
                continue;
            }
            for (std::size_t i = 0; i < given_.sources; ++i) {
                const tensor& src = rest.tensors[i];
                const tensor dst(*each.type, chain.takes_any_shape ? src.extents : each.extents,
                                 row_major{});
                buffer next(as_size(dst.bytes()));
                found_ = run_call({call_kind::run, each.operation, 0, 0, {src, dst}, 1},
                                  {lowest[i], next.data()}, way::directly);
                require(static_cast<bool>(found_), "each step of a valid chain is valid");
                results[i] = std::move(next);
                lowest[i] = results[i].data();
                rest.tensors[i] = dst;
            }
        }
        require_status(run_call(rest, lowest, way::directly));
        require_bytes();
    }

private:
    void compare(std::string_view what, way how, std::string_view kernel = {}) {
        doing_ = what;
        require_status(run_call(given_, places_.reset(memory_), how, kernel));
        require_bytes();
    }

    void require_status(const status& found) {
        found_ = found;
        require(found.code() == right_.code() && (found || found.message() == right_.message()),
                "the status is the reference's");
    }

    void require_bytes() {
        if (memory_ == expected_) return;
        if (right_ && given_.chain.converts()) places_.equate_nans(memory_, expected_);
        require(memory_ == expected_, "every byte is the reference's");
    }

    // 0 stands for success.
    void require_step(const status& found, std::size_t number) {
        step_ = number;
        require(static_cast<bool>(found) == (number == 0), "a chain is as valid as its steps");
        require(found || step_named(found) == (given_.chain.steps.size() == 1 ? 0 : number),
                "a refusal names the first step at fault, if there are several");
    }

    void describe() const {
        constexpr const char* kinds[] = {"run", "concat", "split", "fill", "gather"};
        subject.assign(kinds[static_cast<int>(given_.kind)]).append(", axis ");
        subject.append(std::to_string(given_.axis)).append(": " + to_string(given_.operation));
        for (std::size_t i = 0; i < given_.tensors.size(); ++i) {
            const tensor& each = given_.tensors[i];
            subject.append(i < given_.sources ? "\n  from " : "\n  to ")
                .append(to_string(each.label) + " of " + std::to_string(each.type->size))
                .append(" bytes, " + to_string(each.extents) + ' ' + to_string(each.layout))
                .append(" at byte " + std::to_string(places_.of(i).offset))
                .append(" of buffer " + std::to_string(places_.of(i).which));
        }
        subject.append("\nthe step at fault: " + std::to_string(step_));
        subject.append("\nthe reference: " + right_.message() + '\n');
        subject.append(doing_).append(": " + found_.message());
    }

    static inline const trial* current = nullptr;

    const drawn_call& given_;
    placement places_;
    buffers expected_;
    buffers memory_;
    status right_;
    // For `describe`.
    std::string_view doing_ = "the reference";
    status found_;
    std::size_t step_ = 0;
};

// By a hash of the input, as libFuzzer would otherwise breed the slow ones.
call_size size_for(std::size_t hash) {
    if (hash % 16384 == 0) return {3 << 20, 400'000, 2, true};  // beyond the caches
    if (hash % 8192 == 1) return {1 << 20, 200'000, 3, true};   // shared among threads
    if (hash % 64 == 2) return {1 << 20, 4096, 3, true};        // several tiles each way
    return {1 << 20, hash % 4 == 0 ? 400 : 100, most_steps, false};
}

}  // namespace

void check(input& in) {
    static tally seen;
    const std::size_t hash = in.hash();
    in.extend_with_noise();
    draw_tuning(in);
    const call_size size = size_for(hash);
    const drawn_call given = call_builder(in).build(size);
    trial tried(in, given);
    tried.run_reference();
    tried.check_inference();
    tried.compare_backends(size.is_full);
    // To check these of every input would halve the rate.
    const std::size_t turn = hash / 16384 % 8;
    if (turn == 0) tried.compare_steps_in_turn(8 * size.most_elements);
    if (turn == 1) tried.compare_can_run();
    if (turn == 2) require(!to_string(given.operation).empty(), "a chain prints");
    seen.count(given, tried.succeeds());
}

}  // namespace opslib::fuzz::chains
