#include "transposes.hpp"

int main() { return transposes(opslib::cpu) ? 0 : 1; }
