#include "runs.hpp"

#include "shapes.hpp"

namespace example {
namespace {

constexpr std::size_t most_mebibytes = 512;  // of one tensor; checking a run holds up to five

// A graph's outputs count as readers, and the body of an If or a Loop reads values around it.
void count_readers(const onnx::GraphProto& graph, std::map<std::string, index_t>& readers) {
    for (const onnx::ValueInfoProto& output : graph.output()) ++readers[output.name()];
    for (const onnx::NodeProto& node : graph.node()) {
        for (const std::string& name : node.input()) ++readers[name];
        for (const onnx::AttributeProto& attribute : node.attribute()) {
            count_readers(attribute.g(), readers);
            for (const onnx::GraphProto& body : attribute.graphs()) count_readers(body, readers);
        }
    }
}

// Whether `ours` agrees with as much as `theirs` says.
bool agrees(const tensor& ours, const tensor& theirs) {
    const auto same = [](index_t a, index_t b) { return a == b || b == opslib::unknown; };
    return (theirs.type == dtype{} || theirs.type == ours.type) &&
           (!theirs.extents || std::equal(ours.extents->begin(), ours.extents->end(),
                                          theirs.extents->begin(), theirs.extents->end(), same));
}

class finder {
public:
    explicit finder(model& graph) : graph_(graph) {
        count_readers(graph.file.graph(), readers_);
        // Within a run every shape is known, so a Shape is a constant and reads nothing.
        for (const onnx::NodeProto& node : graph.file.graph().node())
            if (is_standard(node.domain()) && node.op_type() == "Shape" && node.input_size() == 1)
                --readers_[node.input(0)];
    }

    void add(const onnx::NodeProto& node) {
        for (const std::string& name : node.input())
            if (!name.empty() && !graph_.values.contains(name))
                fail(name_of(node) + " reads '" + name + "', which nothing before it gives");
        std::vector<tensor> outputs =
            moves_data(node) ? fold_or_leave_out(node) : infer_outputs(node, graph_);
        outputs.resize(static_cast<std::size_t>(node.output_size()));
        auto output = outputs.begin();
        for (const std::string& name : node.output()) {
            tensor& value = *output++;
            const tensor& declared = graph_.declared[name];
            if (!value.has_shape() && declared.extents) value = declared;
            if (!name.empty() && !graph_.values.emplace(name, std::move(value)).second)
                fail(name_of(node) + " gives '" + name + "', which the model has already");
        }
    }

    findings found;

private:
    std::vector<tensor> fold_or_leave_out(const onnx::NodeProto& node) {
        try {
            return {fold(translate(node, graph_))};
        } catch (const opslib::error& refusal) {
            found.left_out.push_back(name_of(node) + ": " + refusal.what());
            return {};  // the node is wrong, so its output has no shape
        } catch (const std::runtime_error& reason) {
            found.left_out.push_back(name_of(node) + ": " + reason.what());
            return infer_outputs(node, graph_);
        }
    }

    tensor fold(const step& next) {
        const std::string &from = next.node->input(0), &to = next.node->output(0);
        const tensor& input = graph_.values.at(from);
        tensor output = next.output;
        if (std::max(input.bytes(), output.bytes()) > most_mebibytes << 20)
            fail(input.text() + " -> " + output.text() + " is more than the " +
                 std::to_string(most_mebibytes) + " MiB that this example checks");
        for (const tensor& theirs : {infer_outputs(*next.node, graph_)[0], graph_.declared[to]}) {
            if (agrees(output, theirs)) continue;
            ++found.disputed;
            fail("opslib infers " + output.text() + ", but ONNX has " + theirs.text());
        }

        if (is_like_a_shape(input) && output.bytes() <= 1024) {
            output.data.emplace(output.bytes(), '\0');
            next.alone.run(input.data->data(), output.data->data()).check();
            ++found.on_shapes;
            return output;
        }

        const bool continues = run_of_.contains(from) && readers_[from] == 1;
        run_of_[to] = continues ? run_of_[from] : std::ssize(found.runs);
        if (!continues) found.runs.push_back({&input, {}});
        found.runs[static_cast<std::size_t>(run_of_[to])].steps.push_back(next);
        return output;
    }

    model& graph_;
    std::map<std::string, index_t> readers_;
    std::map<std::string, index_t> run_of_;  // which run gives a value
};

}  // namespace

findings find_runs(model& graph) {
    finder walk(graph);
    for (const onnx::NodeProto& node : graph.file.graph().node()) walk.add(node);
    return std::move(walk.found);
}

}  // namespace example
