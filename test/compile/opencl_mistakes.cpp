// Must not compile. Each mistake follows the words that its error must hold.
// expect nothing else, so that this also shows that the header needs no other.
#include <opslib/opencl.hpp>

using namespace opslib;

void calls(const opencl& device, view<float> host, device_view<float> buffer) {
    // expect: Pass device_view to the opencl backend
    (void)permute(device, host, host, {1, 0});
    // expect: Pass device_view to the opencl backend
    (void)make_plan(device, copy_op{}, host, buffer);
    // expect: and view to the others
    (void)permute(cpu, buffer, buffer, {1, 0});
    // expect: The destination is a view of const
    (void)permute(device, buffer, device_view<const float>(buffer), {1, 0});
    // expect: Give the destination the element type
    (void)permute(device, buffer, device_view<double>(nullptr, {1}), {1, 0});
}
