#include <gmock/gmock.h>

#include <filesystem>
#include <optional>
#include <string>

#include "core/runtime/cpu_quota.hpp"
#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::HasSubstr;

class Launchers : public ProgramTest {
 protected:
  /// The shard that --shard auto selects with the variables in `environment`, or the error.
  [[nodiscard]] std::string get_shard(const std::string& environment) const {
    write_file("a.claims", "claim sum\n show 1 + 1 == 2\n");
    const ProcessResult outcome =
        run_trilemma("check a.claims --out '' --shard auto", environment + " ");
    if (outcome.exit_code != 0) return outcome.err;
    const std::string prefix = "This is shard ";
    const std::string rest = outcome.out.substr(outcome.out.find(prefix) + prefix.size());
    return rest.substr(0, rest.find(';'));
  }

  static std::string format_array(int id, int min, int max, int step, int count) {
    return fmt::format(
        "SLURM_ARRAY_TASK_ID={} SLURM_ARRAY_TASK_MIN={} SLURM_ARRAY_TASK_MAX={} "
        "SLURM_ARRAY_TASK_STEP={} SLURM_ARRAY_TASK_COUNT={}",
        id, min, max, step, count);
  }
};

TEST_F(Launchers, SlurmArraysMayHaveAnyFirstIndexAndStep) {
  EXPECT_EQ(get_shard(format_array(2, 1, 4, 1, 4)), "2/4");
  EXPECT_EQ(get_shard(format_array(2, 0, 3, 1, 4)), "2/4");
  EXPECT_EQ(get_shard(format_array(0, 0, 3, 1, 4)), "4/4");
  EXPECT_EQ(get_shard(format_array(10, 10, 13, 1, 4)), "1/4");
  EXPECT_EQ(get_shard(format_array(5, 1, 7, 2, 4)), "3/4");
  EXPECT_EQ(get_shard(format_array(7, 1, 7, 2, 4)), "4/4");
  for (const int id : {1, 2, 7})
    EXPECT_THAT(get_shard(format_array(id, 1, 7, 1, 3)), HasSubstr("give --shard I/N"));
}

TEST_F(Launchers, TheFirstLauncherWithSeveralProcessesDecides) {
  const std::string array = format_array(2, 1, 4, 1, 4);
  EXPECT_EQ(get_shard(array + " PMI_RANK=0 PMI_SIZE=1"), "2/4");
  EXPECT_EQ(get_shard(array + " OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1"), "2/4");
  EXPECT_EQ(get_shard(array + " PMI_RANK=1 PMI_SIZE=3"), "1/3");
  EXPECT_EQ(get_shard("PMI_RANK=0 PMI_SIZE=1"), "1/1");
}

TEST_F(Launchers, SrunUsesTheTasksOfItsStep) {
  const std::string job = "SLURM_JOB_ID=9 SLURM_NTASKS=8 ";
  EXPECT_EQ(get_shard(job + "SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3 SLURM_PROCID=2"), "2/3");
  EXPECT_EQ(get_shard(job + "SLURM_STEP_ID=0 SLURM_PROCID=2"), "2/8");
  EXPECT_THAT(get_shard(job + "SLURM_PROCID=0"), HasSubstr("needs mpirun, srun"));
}

class CpuQuota : public ProgramTest {
 protected:
  void write_mock(const std::string& path, const std::string& content) const {
    std::filesystem::create_directories((test_directory / path).parent_path());
    write_file(path, content + "\n");
  }
};

TEST_F(CpuQuota, InCgroupV2IsTheMinimumOverAncestors) {
  EXPECT_EQ(read_cpu_quota(test_directory), std::nullopt);
  write_mock("proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw");
  write_mock("proc/self/cgroup", "0::/pod/job");
  write_mock("sys/fs/cgroup/pod/job/cpu.max", "max 100000");
  EXPECT_EQ(read_cpu_quota(test_directory), std::nullopt);
  write_mock("sys/fs/cgroup/pod/job/cpu.max", "800000 100000");
  EXPECT_EQ(read_cpu_quota(test_directory), 8);
  write_mock("sys/fs/cgroup/pod/cpu.max", "250000 100000");
  EXPECT_EQ(read_cpu_quota(test_directory), 3);
  write_mock("proc/self/cgroup", "0::/");
  write_mock("sys/fs/cgroup/cpu.max", "10000 100000");
  EXPECT_EQ(read_cpu_quota(test_directory), 1);
}

TEST_F(CpuQuota, InCgroupV1IsReadBelowTheRootOfTheMount) {
  write_mock("proc/self/mountinfo",
             "31 20 0:27 /docker/c /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
             "32 20 0:28 /docker/c /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct");
  write_mock("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/docker/c\n0::/");
  write_mock("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000");
  write_mock("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(read_cpu_quota(test_directory), std::nullopt);
  write_mock("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000");
  EXPECT_EQ(read_cpu_quota(test_directory), 4);
}

}  // namespace
}  // namespace trilemma::testing
