#include "transposes.hpp"

int main() {
#ifdef PACKAGE_VERSION
    const std::string version = std::to_string(OPSLIB_VERSION / 10000) + '.' +
                                std::to_string(OPSLIB_VERSION / 100 % 100) + '.' +
                                std::to_string(OPSLIB_VERSION % 100);
    if (version != PACKAGE_VERSION) return 2;
#endif
    return transposes(opslib::cpu) ? 0 : 1;
}
