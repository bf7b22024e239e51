#include <opslib/dispatch.hpp>

#include "transposes.hpp"

int main() { return transposes(opslib::dispatch) ? 0 : 1; }
