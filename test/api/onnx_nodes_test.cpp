// ONNX's own node tests for Slice and Transpose, from where they are installed.
#include <onnx/onnx_pb.h>

#include <filesystem>
#include <fstream>

#include "api/checks.hpp"

namespace opslib::test {
namespace {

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
};

template <class T>
tensor<T> read_tensor(const fs::path& test, const std::string& name) {
    const auto stored = read_message<onnx::TensorProto>(test / "test_data_set_0" / (name + ".pb"));
    EXPECT_EQ(stored.data_type(),
              std::is_integral_v<T> ? onnx::TensorProto::INT64 : onnx::TensorProto::FLOAT);
    tensor<T> read{stored.dims(), std::vector<T>(stored.raw_data().size() / sizeof(T))};
    std::copy_n(stored.raw_data().data(), read.values.size() * sizeof(T),
                reinterpret_cast<char*>(read.values.data()));
    return read;
}

// `op_of(directory, node, rank)` gives the op.
template <class OpOf>
void check_nodes(const std::string& prefix, int at_least, OpOf op_of) {
    int found = 0;
    for (const fs::path& test :
         std::vector<fs::path>(fs::directory_iterator(OPSLIB_ONNX_NODE_TESTS), {})) {
        if (!test.filename().string().starts_with(prefix)) continue;
        SCOPED_TRACE(test);
        ++found;
        const tensor<float> in = read_tensor<float>(test, "input_0");
        const tensor<float> out = read_tensor<float>(test, "output_0");
        const auto model = read_message<onnx::ModelProto>(test / "model.onnx");
        const auto operation = op_of(test, model.graph().node(0), std::ssize(in.extents));
        const auto check = [&](const auto& backend) {
            std::vector<float> written(out.values.size());
            EXPECT_TRUE(succeeds(
                run(backend, operation, view(in.values, in.extents), view(written, out.extents))));
            EXPECT_EQ(written, out.values);
        };
        check(reference);
        check(cpu);
    }
    EXPECT_GE(found, at_least);
}

TEST(OnnxNodes, Slice) {
    check_nodes("test_slice", 8, [](const fs::path& test, const onnx::NodeProto& node, index_t) {
        const auto input = [&](int i) {
            return i < node.input_size()
                       ? read_tensor<index_t>(test, "input_" + std::to_string(i)).values
                       : numbers{};
        };
        return slice_op::from_onnx(input(1), input(2), input(3), input(4));
    });
}

TEST(OnnxNodes, Transpose) {
    check_nodes("test_transpose", 7,
                [](const fs::path&, const onnx::NodeProto& node, index_t rank) {
                    if (node.attribute_size() > 0) return permute_op(node.attribute(0).ints());
                    numbers backwards = counting(rank);
                    std::reverse(backwards.begin(), backwards.end());
                    return permute_op(backwards);
                });
}

}  // namespace
}  // namespace opslib::test
