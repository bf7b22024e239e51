// Each prints what it checks, and ends the program with a failure if a result is wrong.
#pragma once

void letterbox_frame();
void append_to_caches();
void combine_with_permutation();
