#include "tests/user/server.hpp"

#include <csignal>

using namespace paretune;
using namespace paretune::testing;

namespace {

/// A bowl with ripples and one clear winner, which is the same on every device though the rest is not.
constexpr std::string_view landscape = R"(a=$1 b=$2 c=$3 device=$OMP_NUM_THREADS
ripple=$(( (a * 7 + b * 13 + c * 29) % 5 * 9 + (a * 31 + b * 17 + c * 11 + a * b * device) % 7 ))
time=$(( 100 + (4 + device) * (a - 7) * (a - 7) + 3 * (b - 2) * (b - 2) + (7 - device) * (c - 5) * (c - 5) + ripple ))
[ "$a $b $c" = "7 2 5" ] && time=80
echo "{\"time\": ${time}e-4}"
)";

const Json winner{{"A", 7}, {"B", 2}, {"C", 5}};

struct Volunteer : User {
    /// Results are kept apart by the variables that steer libraries, so this one stands for a device.
    explicit Volunteer(int device) {
        environment = {fmt::format("OMP_NUM_THREADS={}", device)};
        write("bowl.sh", landscape);
        write("bowl.json", R"json({"name": "bowl", "sources": ["bowl.sh"], "verify": false, "reports": ["time"],
            "parameters": {"A": "range(10)", "B": "range(10)", "C": "range(10)"},
            "run": ["sh", "bowl.sh", "{A}", "{B}", "{C}"]})json");
    }

    Json tune(std::size_t budget, int seed) const {
        return json({"tune", "bowl.json", "--budget", std::to_string(budget), "--seed", std::to_string(seed)});
    }

    Json crowd(const Server& server) const {
        return json({"crowd", "--server", server.url(), "--program", "bowl.json", "--time", "1s"});
    }
};

} // namespace

TEST_CASE("the third user finds in a few measurements what two others took long to find") {
    const Server server;
    for (const int device : {1, 2}) {
        const Volunteer early(device);
        REQUIRE(early.tune(80, device)["best"]["config"] == winner);
        early.json({"push", "--server", server.url()});
    }
    const Volunteer alone(3);
    CHECK(alone.tune(4 * 4, 0)["best"]["config"] != winner);

    const Volunteer third(3);
    third.json({"pull", "--server", server.url()});
    const Json suggested = third.json({"best", "bowl.json"});
    CHECK(suggested["best"]["config"] == winner);
    CHECK(suggested["best"]["verified"] == false);
    CHECK(suggested["suggestion"]["confirmations"] == 1);
    const Json tuned = third.tune(4, 0);
    CHECK(tuned["best"]["config"] == winner);
    CHECK(tuned["measured"] == 4);
    CHECK(tuned["reused"] == 0);
    CHECK_FALSE(third.json({"best", "bowl.json"}).contains("suggestion"));
}

TEST_CASE("crowd measures others' solutions again, explores, and pushes that program alone") {
    const Server server;
    const Volunteer finder(1);
    REQUIRE(finder.tune(80, 1)["best"]["config"] == winner);
    finder.json({"push", "--server", server.url()});

    const Volunteer volunteer(1);
    volunteer.write("private.json",
                    R"json({"name": "bowl", "parameters": {"SECRET": [1]}, "run": ["true", "{SECRET}"]})json");
    volunteer.json({"tune", "private.json"});
    const Json visit = volunteer.crowd(server);
    CHECK(visit["pulled"] >= 80);
    CHECK(visit["pushed"] >= 3);
    CHECK(visit["programs"][0]["checked"] >= 1);
    CHECK(visit["programs"][0]["gains_confirmed"] >= 1);
    CHECK(visit["programs"][0]["best"]["config"] == winner);
    CHECK(visit["programs"][0]["confirmed"] == true);

    const Volunteer reader(1);
    reader.json({"pull", "--server", server.url()});
    CHECK(reader.json({"best", "bowl.json"})["suggestion"]["confirmations"] == 1);
    const std::string secret = (volunteer.path() / "private.json").string();
    const Json pulled = reader.json({"results", secret});
    CHECK(!pulled.empty());
    CHECK(dump(pulled).find("SECRET") == std::string::npos);
}

TEST_CASE("crowd measures nothing if the server cannot take the results") {
    Server server;
    server.stop(SIGTERM);
    const Volunteer volunteer(1);
    const Outcome outcome = volunteer.run({"crowd", "--server", server.url(), "--program", "bowl.json"});
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "127.0.0.1");
    CHECK(volunteer.json({"results", "bowl.json"}).empty());
}
