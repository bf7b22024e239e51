// Releases the GIL for a scope.
#pragma once

#include <Python.h>

#include <chrono>
#include <thread>

namespace binding {

// Not nanobind's, with which a daemon thread that is in a call at exit aborts the program: Python
// before 3.14 ends such a thread by unwinding it, which no destructor may let through.
class without_gil {
public:
    explicit without_gil(bool releases) : state_(releases ? PyEval_SaveThread() : nullptr) {}
    without_gil(const without_gil&) = delete;

    ~without_gil() {
        try {
            if (state_) PyEval_RestoreThread(state_);
        } catch (...) {
            for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
        }
    }

private:
    PyThreadState* state_;
};

}  // namespace binding
