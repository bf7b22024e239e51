// The code of `any_op`. Compiled for the oldest processor.
#include <opslib/dispatch/engine.hpp>
#include <opslib/host/any_op.hpp>

namespace opslib::detail {

const any_op_code& dispatched_engine::op_code() { return engine_for<cpu_t>::op_code(); }

}  // namespace opslib::detail
