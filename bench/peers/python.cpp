#include "peers/python.hpp"

#include <stdexcept>

#include "support/text.hpp"

namespace bench {
namespace {

std::string json_of(const problem& task) {
    const auto list = [](const std::string& name, const numbers& values) {
        return ", \"" + name + "\": [" + join(values) + ']';
    };
    return R"({"dtype": ")" + lower_case(task.text.dtype) + R"(", "offset": )" +
           std::to_string(task.sliced.offset) + list("shape", task.shape) +
           list("extents", task.sliced.extents) + list("strides", task.sliced.strides) +
           list("repeated", task.repeated) + list("order", task.order) + '}';
}

bool is_done(interpreter::outcome outcome, const std::string& contender) {
    if (outcome == interpreter::failed)
        throw std::runtime_error(contender + " raised an exception in Python");
    return outcome == interpreter::done;
}

}  // namespace

runner python_runner(const interpreter& python, const std::string& contender, const problem& task,
                     buffers memory) {
    if (task.has_formats() ||
        !is_done(python.plan(contender.c_str(), json_of(task).c_str(), memory.src, memory.dst),
                 contender))
        return {};
    return [=](index_t times) { is_done(python.run(contender.c_str(), times), contender); };
}

}  // namespace bench
