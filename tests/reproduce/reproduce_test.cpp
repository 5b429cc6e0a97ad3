#include "tests/user/user.hpp"
#include "tuner/reproduce/experiments.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace paretune::testing {
namespace {

Json row_with(const Json& rows, const Json& part) {
    const auto has_it = [&](const Json& row) {
        return std::ranges::all_of(part.items(), [&](const auto& item) { return row[item.key()] == item.value(); });
    };
    const auto found = std::find_if(rows.begin(), rows.end(), has_it);
    REQUIRE_MESSAGE(found != rows.end(), dump(part));
    return *found;
}

std::string page_of(const User& user, const std::string& name) {
    return read_file(user.path() / name, 1 << 24);
}

TEST_CASE("the report's expected time") {
    CHECK(reproduce::padded_peak(std::vector{9.108608773867402, 5.047331349732113, 8.950540209854367}) ==
          doctest::Approx(8.452240705320285).epsilon(1e-12));
    CHECK(reproduce::padded_peak(std::vector{2.5}) == 2.5);
}

TEST_CASE("hog-host gives the histograms of the definition") {
    const Folder folder;
    std::string picture = "P5 19 19 255 ";
    const auto level = [](int x, int y) { return (7 * x * x + 13 * y + 3 * x * y) % 256; };
    std::vector<double> expected(8);
    for (int y = 0; y < 19; ++y) {
        for (int x = 0; x < 19; ++x) {
            picture += static_cast<char>(level(x, y));
            // A block of side 16 just fits, around the pixel (9, 9).
            if (std::min(x, y) >= 1 && std::max(x, y) <= 17) {
                const int gx = level(x + 1, y) - level(x - 1, y);
                const int gy = level(x, y + 1) - level(x, y - 1);
                const double strength = std::hypot(gx, gy) * std::exp(-((x - 9) * (x - 9) + (y - 9) * (y - 9)) / 128.0);
                const double position = 4 * std::atan2(gy, gx) / std::numbers::pi + 7.5;
                const int bin = static_cast<int>(position);
                expected[bin % 8] += strength * (1 - (position - bin));
                expected[(bin + 1) % 8] += strength * (position - bin);
            }
        }
    }
    folder.write("p.pgm", picture);
    const std::string command = fmt::format("cd '{0}' && cc -Wall -Wextra -Werror '{1}/hog-host/main.c' "
                                            "'{1}/filter/picture.c' -o host -lm && ./host p.pgm 19 16 1 >out",
                                            folder.path().string(), (source_folder() / "programs").string());
    REQUIRE(std::system(command.c_str()) == 0);
    std::ifstream out(folder.path() / "out");
    for (const double wanted : expected) {
        double got = 0;
        out >> got;
        CHECK(got == doctest::Approx(wanted).epsilon(1e-5));
    }
}

TEST_CASE("P1 puts our builds beside the published ones") {
    const User user;
    const Json outcome = user.json({"reproduce", "P1", "--dataset", "small", "--size", "passes=2"});
    CHECK(outcome["builds"].size() == 7);
    const Json row = row_with(outcome["builds"], {{"build", "-O3 -fno-if-conversion"}});
    CHECK(row["report_min"] == 5.169);
    CHECK((row["min"] > 0 && row["min"] <= row["expected"] && row["size"] > 1000));
    CHECK_CONTAINS(page_of(user, "P1.html"), "Time against -O3");
    CHECK(user.json({"results", "filter"}).size() == 7);
}

TEST_CASE("P2's front goes by the slowest run, and leaves out the default's own") {
    const User user;
    user.write("p2_points.csv", "role,c,r,l,m,y1,y2,y3,v,fps,ate_max\n"
                                "default,1,1,1,1,1,1,1,1,99,0.001\n"
                                "random,2,1,1,1,1,1,1,1,10,0.01\nrandom,2,1,1,1,1,1,1,1,12,0.01\n"
                                "random,3,1,1,1,1,1,1,1,9,0.02\nrandom,3,1,1,1,1,1,1,1,90,0.02\n"
                                "random,4,1,1,1,1,1,1,1,20,0.03\n");
    const Json outcome = user.json({"reproduce", "p2", "--data", "."});
    REQUIRE(outcome["front"].size() == 2);
    CHECK(outcome["front"][0]["fps"] == 11);
    CHECK(outcome["front"][1]["c"] == 4);
    CHECK(outcome["differences"].size() == 11);
}

TEST_CASE("P2 measures KFusion") {
    const User user;
    Json room = Json::parse(read_file(source_folder() / "programs/kfusion/room.json", 1 << 20));
    room["frames"] = 5;
    user.write("room.json", dump(room));
    const Json outcome = user.json({"reproduce", "P2", "--dataset", "room.json", "--budget", "2", "--time", "1ms"});
    CHECK(!outcome["front"].empty());
    CHECK(row_with(outcome["landmarks"], {{"point", "default"}})["fps"] > 0);
}

TEST_CASE("P3 to P6 measure HOG on the host and the device") {
    const User user;
    const auto run = [&](const char* name) {
        return user.json({"reproduce", name, "--dataset", "small", "--budget", "2", "--time", "1ms"});
    };
    const Json times = run("P3");
    REQUIRE(times["sides"].size() == 2);
    for (const Json& row : times["sides"]) {
        CHECK((row["host"] > 0 && row["with_transfers"] > row["device"]));
    }
    CHECK(row_with(times["platforms"], {{"platform", "Mali-T628"}})["on_device"] == 54);
    CHECK_CONTAINS(page_of(user, "P3.html"), "adaptation threshold");
    CHECK(run("P5")["trees"].size() == 15);
    CHECK(run("P6")["cells"].size() == 49);
}

TEST_CASE("mistakes are refused before anything is measured") {
    const User user;
    for (const Words& words : std::vector<Words>{{"reproduce", "P7"},
                                                 {"reproduce", "P6", "--data", "."},
                                                 {"reproduce", "P3", "--data", "nowhere"},
                                                 {"reproduce", "P1", "--data", "."},
                                                 {"reproduce", "P2", "--data", "."},
                                                 {"reproduce", "P1", "-o", "no/such/page.html"},
                                                 {"reproduce", "P3", "--size", "side=9"}}) {
        CHECK_MESSAGE(user.run(words).status == 2, words[1]);
    }
}

TEST_CASE("the original measurements give the published results" * needs_shared_data()) {
    const User user;
    const auto run = [&](const char* name) {
        return user.json({"reproduce", name, "--data", (shared_data() / "paper").string()});
    };
    const Json front = run("P2");
    CHECK(front["front"].size() == 9);
    CHECK(front["differences"].empty());
    CHECK(run("P4")["differences"].empty());

    const Json rates = run("P6");
    REQUIRE(rates["cells"].size() == 49);
    for (const Json& cell : rates["cells"]) {
        CHECK(cell["errors"] == cell["published_errors"]);
        CHECK(std::abs(cell["rate"].get<double>() - cell["published"].get<double>()) < 0.001);
    }
    const Json slipped = row_with(rates["cells"], {{"train", "t628"}, {"features", 2}, {"depth", 5}});
    CHECK(slipped["slip"] == "run at depth 2");
    CHECK(slipped["as_labelled"].get<double>() == doctest::Approx(0.987).epsilon(1e-3));
    const Json learned = row_with(rates["transfers"], {{"tested_on", 440}, {"learner", "learn"}});
    CHECK((learned["rate"] >= 0.95 && learned["accuracy"] >= 0.95 && learned["numbers"] <= 10));
}

} // namespace
} // namespace paretune::testing
