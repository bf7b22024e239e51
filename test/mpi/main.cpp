// Every rank runs every test. The checks here are those that need MPI not to be running.
#include <gtest/gtest.h>

#include <opslib/mpi.hpp>

namespace {

using namespace opslib;

class mpi_environment : public testing::Environment {
    void SetUp() override {
        expect_not_running(
            mpi::make_plan(reference, nothing_, nothing_, {}, MPI_COMM_WORLD).error());
        MPI_Init(nullptr, nullptr);
    }

    void TearDown() override {
        auto outliving = *mpi::make_plan(reference, nothing_, nothing_, {}, MPI_COMM_WORLD);
        MPI_Finalize();
        expect_not_running(outliving.run(nullptr, nullptr));
    }

    static void expect_not_running(const status& outcome) {
        EXPECT_EQ(outcome.message(), "mpi::transpose: call this between MPI_Init and MPI_Finalize");
    }

    view<std::int32_t> nothing_{nullptr, {0}};
};

}  // namespace

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    testing::AddGlobalTestEnvironment(new mpi_environment);
    return RUN_ALL_TESTS();
}
