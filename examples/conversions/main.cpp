#include "examples.hpp"

int main() {
    letterbox_frame();
    append_to_caches();
    combine_with_permutation();
}
