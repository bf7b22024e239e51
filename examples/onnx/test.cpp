// Builds small models, writes them to the current folder, and reads what the example says of them.
#include <onnx/defs/parser.h>
#include <sys/wait.h>

#include <cstdio>
#include <fstream>

#include "expect.hpp"

namespace {

// Five runs of 2, 4, 4, 1 and 1 nodes, on seeded data. The first two are apart by an arithmetic
// node, and the last three by a fork.
constexpr const char* network = R"(
    (float[batch, length, 384] tokens, uint8[batch, 240, 320, 3] frame)
        => (float[batch, length, 384] merged, float16[batch, 12, 114, 114] cells, float16[batch, ?] flat)
    <int64 zero = {0}, int64[1] front = {0}, int64[3] tail = {-1, 12, 32}, float scale = {0.05},
     int8 offset = {3}, int64[2] starts = {8, 48}, int64[2] ends = {232, 272}, int64[2] hw = {1, 2},
     int64[8] pads = {0, 2, 2, 0, 0, 2, 2, 0}> {
        extents = Shape(tokens)
        count = Gather(extents, zero)
        head = Unsqueeze(count, front)
        target = Concat<axis = 0>(head, tail)
        split = Reshape(tokens, target)
        heads = Transpose<perm = [0, 2, 1, 3]>(split)
        attended = Relu(heads)
        back = Transpose<perm = [0, 2, 1, 3]>(attended)
        wide = Constant<value = int64[3] {0, 0, -1}>()
        joined = Reshape(back, wide)
        quantized = QuantizeLinear(joined, scale, offset)
        merged = DequantizeLinear(quantized, scale, offset)

        cropped = Slice(frame, starts, ends, hw)
        padded = Pad<mode = "reflect">(cropped, pads)
        planes = Transpose<perm = [0, 3, 1, 2]>(padded)
        halves = Cast<to = 10>(planes)
        cells = SpaceToDepth<blocksize = 2>(halves)
        row = Flatten(halves)
        flat = Mul(row, row)
    })";

// `grid` is 1 2 3 over 4 5 6.
constexpr const char* literals = R"(
    () => (float[] turned, uint8[] tiled, float[] restored, uint8[] wide, uint8[] deep)
    <uint8[2, 3] grid = {1, 2, 3, 4, 5, 6}, uint8 nine = {9}, int64[4] pads = {0, 1, 0, 0},
     int64[1] last = {-1}, int64[1] past = {-9}, int64[1] first = {0}, int64 back = {-1},
     int64[2] two_rows = {2, 1}, int64[2] twice = {1, 2}, int64[4] cube = {1, 8, 1, 1},
     float[2, 2] reals = {0.75, 1.25, -7.0, 900.0}, float[2] scales = {0.5, 2.0},
     int8[2] offsets = {1, -1}> {
        a1 = Slice(grid, last, past, last, last)
        a2 = Pad(a1, pads, nine)
        a3 = Transpose(a2)
        turned = Cast<to = 1>(a3)

        b1 = Gather<axis = 1>(grid, back)
        b2 = Unsqueeze(b1, last)
        b3 = Tile(b2, twice)
        b4 = Identity(b3)
        tiled = Flatten<axis = 0>(b4)

        c1 = QuantizeLinear<axis = 0>(reals, scales, offsets)
        c2 = Transpose(c1)
        restored = DequantizeLinear(c2, scales, offsets)

        d1 = Gather(grid, first)
        d2 = Squeeze(d1)
        wide = Expand(d2, two_rows)

        e1 = Pad<mode = "edge">(grid, pads)
        e2 = Reshape(e1, cube)
        deep = DepthToSpace<blocksize = 2, mode = "CRD">(e2)
    })";

constexpr const char* attributes = R"(
    () => (float[] out) <float[2, 3] grid = {1.0, 2.0, 3.0, 4.0, 5.0, 6.0}> {
        row = Slice<starts = [1], ends = [2], axes = [0]>(grid)
        line = Squeeze<axes = [0]>(row)
        padded = Pad<pads = [2, -1], value = 0.5>(line)
        out = Unsqueeze<axes = [2, 0]>(padded)
    })";

constexpr const char* casts = R"(
    () => (uint8[] wrapped, bool[] flags) <float[4] reals = {0.6, 2.7, -1.7, 300.5}> {
        whole = Cast<to = 6>(reals)
        wrapped = Cast<to = 2>(whole)
        narrow = Cast<to = 3>(reals)
        flags = Cast<to = 9>(narrow)
    })";

// The first run ends at a graph output, and the second at a value that a branch reads. A Shape
// does not end the third.
constexpr const char* other_readers = R"(
    (float[2, 3] x, bool which) => (float[] a, float[] last, float[] d) {
        a = Transpose(x)
        b = Transpose(a)
        c = Transpose(b)
        extents = Shape(c)
        last = Reshape(c, extents)
        d = If<then_branch = yes () => (float[] e) { e = Relu(b) },
               else_branch = no () => (float[] f) { f = Relu(x) }>(which)
    })";

constexpr const char* refusals = R"(
    (float[2, 3] x, int32[4] n, int64[2] target, string[2] words) => (float[] a)
    <int64[2] far = {3, 2}, int64[2] odd = {4, 4}, int64[2] many = {100000, 100000},
     float nought = {0.0}> {
        a = Reshape(x, target)
        b = Transpose(a)
        f = Identity(words)
        g = Reshape(x, odd)
        h = Gather(n, far)
        i = Tile(x, many)
        j = QuantizeLinear(x, nought)
        k = Cast<to = 7>(n)
    })";

onnx::ModelProto build(const std::string& graph, int opset = 13) {
    const std::string text =
        "<ir_version: 7, opset_import: [\"\": " + std::to_string(opset) + "]> test " + graph;
    onnx::ModelProto model;
    const auto parsed = onnx::OnnxParser::Parse(model, text.c_str());
    if (!parsed.IsOK()) expect(false, parsed.ErrorMessage().c_str());
    return model;
}

std::string program, output;

void run(const std::string& arguments, int exit_status) {
    std::FILE* const pipe = popen(("'" + program + "' " + arguments + " 2>&1").c_str(), "r");
    if (!pipe) expect(false, "the program starts");
    output.clear();
    for (int next; (next = std::fgetc(pipe)) != EOF;) output += static_cast<char>(next);
    const int ended = pclose(pipe);
    std::cout << "\n$ example_onnx " << arguments << '\n' << output;
    expect(WIFEXITED(ended) && WEXITSTATUS(ended) == exit_status, "the exit status");
}

void run(const std::string& file, const std::string& bytes, int exit_status) {
    std::ofstream(file, std::ios::binary) << bytes;
    run(file, exit_status);
}

void says(const char* text) { expect(output.find(text) != output.npos, text); }

void test_runs() {
    run("network.onnx", build(network).SerializeAsString(), 0);
    says("batch = 1 by default");
    for (const char* dimensions :
         {"batch=2 length=16", "batch = 2, length =16", "'length= 16,batch=2'"}) {
        run(std::string("network.onnx ") + dimensions, 0);
        says("Reshape | Transpose 'heads': f32 (2, 16, 384) -> f32 (2, 12, 16, 32)");
    }
    says("Transpose | Reshape | QuantizeLinear | DequantizeLinear 'merged'");
    says("Slice | Pad | Transpose | Cast 'halves': u8 (2, 240, 320, 3) -> f16 (2, 3, 228, 228)");
    says("folded: 12, runs: 5, left out: 0, run on shapes at load: 2");
    says("Every run gives the same bytes");

    run("readers.onnx", build(other_readers).SerializeAsString(), 0);
    says("folded: 4, runs: 3");
}

void test_values() {
    run("literals.onnx", build(literals).SerializeAsString(), 0);
    says("'turned': u8 (2, 3) -> f32 (4, 2) = 9 9 3 6 2 5 1 4,");
    says("'tiled': u8 (2, 3) -> u8 (1, 4) = 3 3 6 6,");
    // 1.5, 2.5 and -3.5 round to even, and 449 saturates: (127 + 1) * 2.
    says("'restored': f32 (2, 2) -> f32 (2, 2) = 1 -8 1 256,");
    says("'wide': u8 (2, 3) -> u8 (2, 3) = 1 2 3 1 2 3,");
    says("'deep': u8 (2, 3) -> u8 (1, 2, 2, 2) = 1 1 2 3 4 4 5 6,");
    says("folded: 18, runs: 5, left out: 0");

    run("casts.onnx", build(casts).SerializeAsString(), 0);
    says("Cast | Cast 'wrapped': f32 (4) -> u8 (4) = 0 2 255 44,");
    says("Cast | Cast 'flags': f32 (4) -> boolean (4) = 0 1 1 1,");

    run("opset_9.onnx", build(attributes, 9).SerializeAsString(), 0);
    says("Slice | Squeeze | Pad | Unsqueeze 'out': f32 (2, 3) -> f32 (1, 4, 1) = 0.5 0.5 4 5,");

    run("opset_19.onnx",
        build(R"(() => (uint8[] out)
        <uint8[2, 2] x = {1, 2, 3, 4}, int64[2] pads = {1, 0}, int64[1] on = {-1}> {
            unused = Constant<value = uint8 {0}>()
            out = Pad<mode = "wrap">(x, pads, unused, on)
        })",
              19)
            .SerializeAsString(),
        0);
    says("u8 (2, 3) = 2 1 2 4 3 4,");
}

void test_refusals() {
    onnx::ModelProto model = build(refusals);
    run("refusals.onnx", model.SerializeAsString(), 0);
    says("left out Reshape 'a': 'target', its shape, is not constant");
    says("left out Transpose 'b': the shape of its input 'a' is not known");
    says("left out Identity 'f': its input 'words' is type STRING (2), which opslib lacks");
    says("left out Reshape 'g': reshape: ");
    says("left out Gather 'h': it has 2 indices");
    says("left out Tile 'i': f32 (2, 3) -> f32 (200000, 300000) is more than");
    says("left out QuantizeLinear 'j': quantize: scale 0 is 0");
    says("folded: 1, runs: 1, left out: 7");

    onnx::TensorProto& far = *model.mutable_graph()->mutable_initializer(0);
    far.set_raw_data("short");
    run("short.onnx", model.SerializeAsString(), 1);
    says("the tensor 'far', i64 (2), needs 16 bytes but has 5");
    far.set_data_location(onnx::TensorProto::EXTERNAL);
    run("external.onnx", model.SerializeAsString(), 0);
    says("'far', its indices, is external data");
}

void test_bad_models() {
    const auto refuses = [](const char* graph, const char* why) {
        run("bad.onnx", build(graph).SerializeAsString(), 1);
        says(why);
    };
    refuses("(float[2, 3] x) => (float[2, 3] y) { y = Transpose(x) }",
            "opslib infers f32 (3, 2), but ONNX has f32 (2, 3)");
    refuses("(float[2] x) => (float[2] y) { y = Identity(z) }", "reads 'z', which nothing");
    refuses("(float[2] x) => (float[2] x) { x = Identity(x) }", "which the model has already");

    run("missing.onnx", 1);
    says("cannot read missing.onnx");
    run("empty.onnx", "", 1);
    says("empty.onnx is empty");
    run("cut.onnx", build(network).SerializeAsString().substr(0, 200), 1);
    says("cut.onnx is cut short");

    run("network.onnx size=2", 1);
    says("no symbolic dimension 'size'; they have 'batch' 'length'");
    run("network.onnx batch=-2", 1);
    says("the extent of 'batch' must be a whole number");
    run("network.onnx batch 2", 1);
    says("'batch 2' is not NAME=EXTENT");
}

}  // namespace

int main(int argc, char** argv) {
    expect(argc == 2, "the one argument is the example's path");
    program = argv[1];
    test_runs();
    test_values();
    test_refusals();
    test_bad_models();
}
