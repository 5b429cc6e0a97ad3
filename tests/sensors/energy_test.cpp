#include "tests/sensors/failures.hpp"
#include "tests/sensors/fake_sysfs.hpp"
#include "tuner/sensors/energy_meter.hpp"

#include <sys/inotify.h>

using namespace paretune::sensors;
using namespace paretune::testing;
using doctest::Approx;
namespace fs = std::filesystem;

namespace {

const Target card{.is_gpu = true, .pci_address = "0000:3b:00.0"};

/// Checks a sampling sensor against the times taken just inside and just outside the measurement.
void check_watts(EnergyMeter& meter, double watts) {
    const auto now = [] { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()); };
    const auto before = now();
    meter.start();
    const auto started = now();
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    const auto stopping = now();
    const double joules = meter.stop();
    CHECK(joules >= watts * (stopping - started).count());
    CHECK(joules <= watts * (now() - before).count());
}

/// Returns once the meter's thread has read the new value.
void show(const fs::path& file, long long value) {
    FakeSysfs::put(file, value);
    const int watcher = inotify_init();
    REQUIRE(inotify_add_watch(watcher, file.c_str(), IN_CLOSE_NOWRITE) >= 0);
    inotify_event event{};
    CHECK(read(watcher, &event, sizeof event) > 0);
    close(watcher);
}

} // namespace

TEST_CASE("RAPL adds packages and memory, and counts nothing twice") {
    const FakeSysfs tree;
    const std::vector<fs::path> zones = {
        tree.rapl("intel-rapl:0", "package-0"),     tree.rapl("intel-rapl:0:2", "dram"),
        tree.rapl("intel-rapl:1", "package-1"),     tree.rapl("intel-rapl:0:0", "core"),
        tree.rapl("intel-rapl:0:1", "uncore"),      tree.rapl("intel-rapl:2", "psys"),
        tree.rapl("intel-rapl-mmio:0", "package-0")};
    EnergyMeter meter;
    CHECK(meter.name() == "RAPL package-0+dram+package-1");
    CHECK(meter.shortest_seconds() == 0.1);
    for (const int round : {1, 2}) {
        meter.start();
        for (std::size_t k = 0; k < zones.size(); ++k) {
            FakeSysfs::put(zones[k] / "energy_uj", round * (1'000'000 << k));
        }
        CHECK(meter.stop() == Approx(1 + 2 + 4));
    }
}

TEST_CASE("the platform zone serves when there is no package") {
    const FakeSysfs tree;
    tree.rapl("intel-rapl:0", "psys");
    tree.rapl("intel-rapl:0:0", "dram");
    CHECK(EnergyMeter().name() == "RAPL psys");
}

TEST_CASE("a counter that wraps several times loses nothing") {
    const FakeSysfs tree;
    const fs::path counter = tree.rapl("intel-rapl:0", "package-0", 4'000'000) / "energy_uj";
    EnergyMeter meter;
    meter.start();
    for (int joules = 3; joules <= 15; joules += 3) {
        show(counter, joules % 4 * 1'000'000);
    }
    CHECK(meter.stop() == Approx(15));
}

TEST_CASE("a drawing zone gives positive joules") {
    const FakeSysfs tree;
    const fs::path zone = tree.rapl("intel-rapl:0", "package-0");
    EnergyMeter meter;
    meter.start();
    const std::jthread load = FakeSysfs::draw(zone, 20);
    while (FakeSysfs::get(zone / "energy_uj") < 100'000) {
        std::this_thread::yield();
    }
    CHECK(meter.stop() >= 0.1);
}

TEST_CASE("no sensor, no permission and a dead sensor are three errors") {
    const FakeSysfs tree;
    tree.hwmon(0, "BAT0", {{"power1_input", "5000000"}});
    CHECK_CONTAINS(run_failure([] { EnergyMeter(); }), "no energy sensor for the CPU");

    const fs::path counter = tree.rapl("intel-rapl:0", "package-0") / "energy_uj";
    EnergyMeter meter;
    meter.start();
    CHECK_CONTAINS(run_failure([&] { meter.stop(); }), "showed no use of energy");

    meter.start();
    FakeSysfs::put(counter, "garbage");
    CHECK_CONTAINS(run_failure([&] { meter.stop(); }), "energy_uj: cannot read it");

    fs::permissions(counter, fs::perms::none);
    CHECK_CONTAINS(unprivileged_failure([] { EnergyMeter(); }), "energy_uj: no permission to read it; run as root");
}

TEST_CASE("the mainline INA231 driver's rails are added") {
    const FakeSysfs tree;
    tree.hwmon(0, "pwmfan", {{"power1_input", "99000000"}});
    tree.hwmon(1, "ina231", {{"power1_input", "3000000"}, {"update_interval", "2"}});
    tree.hwmon(2, "ina231", {{"power1_input", "500000"}, {"update_interval", "141"}});
    for (const bool is_gpu : {false, true}) {
        EnergyMeter meter({.is_gpu = is_gpu});
        CHECK(meter.shortest_seconds() == Approx(1.41));
        check_watts(meter, 3.5);
    }
}

TEST_CASE("Hardkernel's INA231 driver is switched on and read in watts") {
    const FakeSysfs tree;
    const fs::path big = tree.hardkernel_ina231("2-0040", 2.25);
    tree.hardkernel_ina231("2-0044", 0.5);
    FakeSysfs::put(big.parent_path() / "uevent", "");
    EnergyMeter meter;
    CHECK(FakeSysfs::get(big / "enable") == 1);
    CHECK(meter.shortest_seconds() == Approx(2.64));
    check_watts(meter, 2.75);
}

TEST_CASE("a card's own hwmon chip measures it") {
    const FakeSysfs tree;
    tree.card_hwmon("0000:05:00.0", {{"name", "amdgpu"}, {"power1_average", "900000000"}});
    const fs::path chip = tree.card_hwmon(card.pci_address, {{"name", "amdgpu"}, {"power1_average", "120000000"}});
    paretune::write_file(chip / "power1_input", "");
    EnergyMeter sampled(card);
    CHECK(sampled.name() == "amdgpu power1_average");
    check_watts(sampled, 120);

    FakeSysfs::put(chip / "energy1_input", 7'000'000);
    EnergyMeter counted(card);
    counted.start();
    FakeSysfs::put(chip / "energy1_input", 9'500'000);
    CHECK(counted.stop() == Approx(2.5));
    counted.start();
    FakeSysfs::put(chip / "energy1_input", 10);
    CHECK_CONTAINS(run_failure([&] { counted.stop(); }), "was reset");
}

TEST_CASE("NVML finds the GPU by its address, and falls back from energy to power") {
    FakeSysfs tree;
    tree.nvidia_gpu("0000:05:00.0", {{"millijoules", "1"}});
    const fs::path gpu = tree.nvidia_gpu(card.pci_address, {{"millijoules", "5000000000"}, {"milliwatts", "250000"}});
    EnergyMeter counted(card);
    counted.start();
    FakeSysfs::put(gpu / "millijoules", 5'000'012'000);
    CHECK(counted.stop() == Approx(12));

    fs::remove(gpu / "millijoules");
    EnergyMeter sampled(card);
    CHECK(sampled.name() == "NVML power");
    check_watts(sampled, 250);
}

TEST_CASE("the host's sensor stands in only for a GPU inside its package") {
    FakeSysfs tree;
    tree.rapl("intel-rapl:0", "package-0");
    tree.nvidia_gpu("0000:05:00.0", {{"millijoules", "1"}});
    CHECK_CONTAINS(run_failure([] { EnergyMeter{card}; }), "no energy sensor for this GPU at 0000:3b:00.0");
    CHECK_CONTAINS(run_failure([] { EnergyMeter({.is_gpu = true}); }), "no energy sensor for this GPU");
    FakeSysfs::put(tree.root() / "bus/pci/devices/0000:00:02.0/vendor", "0x8086");
    CHECK(EnergyMeter({.is_gpu = true, .pci_address = "0000:00:02.0"}).name() == "RAPL package-0");
}
