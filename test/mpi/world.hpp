// The fixture of tests that all ranks run. They use no ASSERT, which would leave the others
// waiting.
#pragma once

#include <gtest/gtest.h>

#include <opslib/mpi.hpp>

#include "support/kernels.hpp"

namespace opslib::test {

class world : public testing::Test {
protected:
    world() {
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &ranks);
    }

    MPI_Comm comm = MPI_COMM_WORLD;
    int rank = 0;
    int ranks = 0;
};

}  // namespace opslib::test
