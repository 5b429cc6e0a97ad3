#include "tests/crowd/town.hpp"
#include "tests/user/user.hpp"
#include "tuner/campaign/kinship.hpp"
#include "tuner/campaign/priors.hpp"

using namespace paretune;
using namespace paretune::testing;
using campaign::Kinship;

namespace {

/// A user who has pulled, and measured nothing.
struct Reader : User, Town {
    Reader() : Town(path() / "store.db") {
        write("k.cl", "__kernel void k(__global int* y) { y[0] = 1; }");
        write("p.json", R"json({"name": "p", "source": "k.cl", "sizes": {"n": 4}, "parameters": {"P": "range(40)"},
            "buffers": {"y": {"type": "int", "count": "n", "output": true}},
            "steps": [{"kernel": "k", "global": [1], "args": ["y"]}]})json");
        context = subject().contexts(subject().program.fingerprint, {}).front();
    }

    campaign::Subject subject() const { return campaign::load_subject({path() / "p.json"}); }

    void on(const std::string& vendor, const std::string& device) {
        context.platform = {.kind = "gpu", .vendor = vendor, .device = device, .reported_name = device, .driver = "1"};
    }

    Outcome best(const std::string& device, const Words& more = {}) const {
        Words words{"best", "p.json", "--store", "store.db", "--device", device};
        words.insert(words.end(), more.begin(), more.end());
        return run(words);
    }
};

} // namespace

TEST_CASE("devices are related by architecture and vendor") {
    const auto kinship = [](const std::string& name, const std::string& kind, const std::string& vendor,
                            const std::string& device) {
        return campaign::Relatives(name).kinship({.kind = kind, .vendor = vendor, .device = device});
    };
    CHECK(kinship("RTX 3090", "gpu", "NVIDIA Corporation", "NVIDIA GeForce RTX 3090") == Kinship::device);
    CHECK(kinship("RTX 3090", "gpu", "NVIDIA Corporation", "NVIDIA A100-PCIE-40GB") == Kinship::architecture);
    CHECK(kinship("RTX 4090", "gpu", "NVIDIA Corporation", "NVIDIA RTX A4000") == Kinship::vendor);
    CHECK(kinship("RTX 4090", "gpu", "NVIDIA Corporation", "Quadro RTX 4000") == Kinship::vendor);
    CHECK(kinship("GeForce 9999", "gpu", "NVIDIA Corporation", "Tesla T4") == Kinship::vendor);
    CHECK(kinship("Fiji", "gpu", "Advanced Micro Devices, Inc.", "gfx803") == Kinship::device);
    CHECK(kinship("Radeon RX 6800", "gpu", "Advanced Micro Devices, Inc.", "gfx1032") == Kinship::architecture);
    CHECK(kinship("Radeon RX 6800", "cpu", "AuthenticAMD", "znver2-AMD Ryzen 7") == Kinship::none);
    CHECK(kinship("Mali-T628", "gpu", "ARM", "Mali-T604") == Kinship::architecture);
    CHECK(kinship("haswell-Intel(R) Core i5", "cpu", "GenuineIntel", "haswell-Intel(R) Xeon") == Kinship::architecture);
    CHECK(kinship("Unheard Of", "gpu", "", "Nameless") == Kinship::none);
}

TEST_CASE_FIXTURE(Reader, "best falls back from device to architecture to vendor, and says that it is unverified") {
    on("NVIDIA Corporation", "NVIDIA GeForce RTX 3090");
    trial("a", {{0, 4}, {1, 2}});
    on("NVIDIA Corporation", "NVIDIA A100");
    trial("b", {{0, 4}, {2, 1}});
    on("NVIDIA Corporation", "Tesla T4");
    trial("c", {{0, 4}, {3, 0.1}});
    for (const auto& [device, basis, p] :
         {std::tuple{"RTX 3090", "device", 1}, {"RTX 3060", "architecture", 2}, {"GTX 1080", "vendor", 3}}) {
        const Json answer = best(device, {"--json"}).json();
        CHECK(answer["best"]["config"]["P"] == p);
        CHECK(answer["best"]["verified"] == false);
        CHECK(answer["speedup"].is_null());
        CHECK(answer["suggestion"]["basis"] == basis);
    }
    CHECK_CONTAINS(best("RTX 3060").out, "P=2  (unverified)");
    const Outcome stranger = best("Mali-T628");
    CHECK(stranger.status == 1);
    CHECK_CONTAINS(stranger.err, "Tesla T4");
}

TEST_CASE_FIXTURE(Reader, "the default is suggested only if no relative has tried anything else") {
    on("ARM", "Mali-T628");
    trial("a", {{0, 4}});
    CHECK(best("Mali-T628", {"--json"}).json()["best"]["config"]["P"] == 0);
    on("ARM", "Mali-T604");
    trial("b", {{0, 4}, {3, 1}});
    CHECK(best("Mali-T628", {"--json"}).json()["best"]["config"]["P"] == 3);
}

TEST_CASE_FIXTURE(Reader, "a suggestion is declared locally, meets the requirements, and is of this size and version") {
    on("ARM", "Mali-T628");
    trial("a", {{0, 4}, {99, 0.1}, {5, 1}, {6, 2}});
    context.fingerprint = "older";
    trial("a", {{0, 4}, {7, 0.01}});
    CHECK(best("Mali", {"--json"}).json()["best"]["config"]["P"] == 5);
    CHECK(best("Mali", {"--json", "--require", "P != 5"}).json()["best"]["config"]["P"] == 6);
    const Outcome other_size = best("Mali", {"--json", "--size", "n=8"});
    CHECK(other_size.status == 1);
    CHECK(other_size.json()["best"].is_null());
}

TEST_CASE_FIXTURE(Reader, "priors prefer near relatives, and no contributor crowds out the others") {
    std::map<std::int64_t, double> times;
    for (std::int64_t p = 0; p < 20; ++p) {
        times[p] = 1.0 + static_cast<double>(p);
    }
    on("NVIDIA Corporation", "NVIDIA A100");
    trial("near", times);
    for (int n = 0; n < 10; ++n) {
        on("ARM", fmt::format("Mali {}", n));
        trial("busy", times);
    }
    repo::Context own = context;
    own.origin = {};
    own.platform = {.kind = "gpu", .vendor = "NVIDIA Corporation", .device = "NVIDIA GeForce RTX 3090"};
    const auto priors = stored_priors(store, subject(), std::span(&own, 1), [](const Bindings&) { return false; });
    REQUIRE(priors.size() == 3);
    CHECK(priors.front().first.origin.source == "near");
    CHECK(priors.front().second.size() == 20);
}
