// Reads ONNX's own node tests, from the folder OPSLIB_ONNX_NODE_TESTS.
#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <fstream>

#include <opslib/opslib.hpp>

#include "api/checks.hpp"

#ifdef OPSLIB_TEST_OPENCL
#include "opencl/staged.hpp"
#endif

namespace opslib::test {

namespace fs = std::filesystem;

template <class Message>
Message read_message(const fs::path& file) {
    Message message;
    std::ifstream in(file, std::ios::binary);
    if (!in || !message.ParseFromIstream(&in))
        throw std::runtime_error("cannot read " + file.string());
    return message;
}

template <class T>
struct tensor {
    shape extents;
    std::vector<T> values;

    view<T> whole() { return {values, extents}; }
    tensor blank() const { return {extents, std::vector<T>(values.size(), T{77})}; }
    bool operator==(const tensor&) const = default;
};

// A model of one node, and its tensors.
struct node_test {
    fs::path directory;
    onnx::NodeProto node;

    onnx::TensorProto stored(const std::string& side, int i) const {
        return read_message<onnx::TensorProto>(directory / "test_data_set_0" /
                                               (side + std::to_string(i) + ".pb"));
    }

    template <class T>
    static tensor<T> unpack(const onnx::TensorProto& packed) {
        EXPECT_EQ(static_cast<dtype>(packed.data_type()), detail::dtype_of<T>);
        tensor<T> read{packed.dims(), std::vector<T>(packed.raw_data().size() / sizeof(T))};
        std::copy_n(packed.raw_data().data(), read.values.size() * sizeof(T),
                    reinterpret_cast<char*>(read.values.data()));
        return read;
    }

    // Has no values if the input is omitted.
    template <class T = float>
    tensor<T> input(int i) const {
        return i < node.input_size() ? unpack<T>(stored("input_", i)) : tensor<T>{};
    }
    template <class T = float>
    tensor<T> output(int i) const {
        return unpack<T>(stored("output_", i));
    }
    numbers list(int i) const { return input<index_t>(i).values; }

    onnx::AttributeProto attribute(const std::string& name, index_t otherwise = 0) const {
        for (const onnx::AttributeProto& given : node.attribute())
            if (given.name() == name) return given;
        onnx::AttributeProto absent;
        absent.set_i(otherwise);
        return absent;
    }

    // Runs an op with one input and one output.
    template <class In = float, class Backend, class Op>
    void check(const Backend& backend, const Op& operation) const {
        const auto expected = output<output_t<Op, In>>(0);
        auto written = expected.blank();
        EXPECT_TRUE(succeeds(run(backend, operation, input<In>(0).whole(), written.whole())));
        EXPECT_EQ(written, expected);
    }
};

inline std::vector<node_test> read_tests() {
    std::vector<node_test> tests;
    for (const fs::path& directory :
         std::vector<fs::path>(fs::directory_iterator(OPSLIB_ONNX_NODE_TESTS), {})) {
        const auto model = read_message<onnx::ModelProto>(directory / "model.onnx");
        if (model.graph().node_size() == 1) tests.push_back({directory, model.graph().node(0)});
    }
    return tests;
}

// Calls `check(test, backend)` for every test of an operator, of which there are `at_least`.
template <class Check>
void check_nodes(const std::string& type, int at_least, Check check) {
    static const std::vector<node_test> tests = read_tests();
    int found = 0;
    for (const node_test& test : tests) {
        if (test.node.op_type() != type) continue;
        SCOPED_TRACE(test.directory);
        ++found;
#ifdef OPSLIB_TEST_OPENCL
        check(test, staged());
#else
        check(test, reference);
        check(test, cpu);
#endif
    }
    EXPECT_GE(found, at_least);
}

}  // namespace opslib::test
