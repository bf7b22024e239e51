// Compiled with -fno-exceptions -fno-rtti: calls work, and a failed check() prints and aborts.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include <opslib/opslib.hpp>

using namespace opslib;

namespace {

bool prints_and_aborts(const status& failure, std::string_view expected) {
    int ends[2];
    if (pipe(ends) != 0) return false;
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        failure.check();
        _exit(0);
    }
    close(ends[1]);
    int outcome = 0;
    waitpid(child, &outcome, 0);
    std::array<char, 256> printed{};
    return WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGABRT &&
           read(ends[0], printed.data(), printed.size() - 1) > 0 && printed.data() == expected;
}

}  // namespace

int main() {
    using six = std::array<double, 6>;
    six values{0, 1, 2, 3, 4, 5};
    const view src(values, {2, 3});
    const view dst(values, {3, 2});

    const auto turn = *slice_op::parse("::-1") | permute_op({1, 0});
    make_plan(cpu, turn, src, dst)->run(src.data(), dst.data()).check();
    const bool moved = values == six{3, 0, 4, 1, 5, 2};
    const bool aborted = prints_and_aborts(permute(cpu, src, dst, {1, 1}),
                                           "opslib: permute: axis 1 appears twice in the order\n");
    if (!moved) std::puts("The values are wrong.");
    if (!aborted) std::puts("A failed check() did not print its message and abort.");
    return moved && aborted ? 0 : 1;
}
