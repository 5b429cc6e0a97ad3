#include "tests/harness/fixtures.hpp"
#include "tuner/campaign/prune_groups.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <set>

namespace paretune::testing {
namespace {

using Names = std::vector<std::string>;

/// Flags F0, F1, ... and a macro, all of them away from their default.
struct Flags {
    explicit Flags(int count, std::string_view constraint = "True") {
        Names names;
        for (int n = 0; n <= count; ++n) {
            names.push_back(n < count ? fmt::format("F{}", n) : "MACRO");
            definition.parameters.push_back({names.back(), {std::string(), std::string("on")}, n < count});
            plain[names.back()] = std::string();
            all[names.back()] = std::string("on");
        }
        definition.constraints.emplace_back(std::string(constraint), names);
    }

    Names kept(const std::function<bool(const Bindings&)>& will_do) {
        const space::Space space(definition);
        const Bindings config = campaign::remove_flags(space, all, plain, [&](const Bindings& candidate) {
            CHECK(asked.insert(candidate).second);
            return will_do(candidate);
        });
        CHECK(config.at("MACRO") == all.at("MACRO"));
        return campaign::flags_set(space, config, plain);
    }

    space::Definition definition;
    Bindings plain;
    Bindings all;
    std::set<Bindings> asked;
};

bool has(const Bindings& config, const std::string& flag) {
    return !to_text(config.at(flag)).empty();
}

TEST_CASE("one flag in a hundred is found with few questions") {
    for (const std::string flag : {"F0", "F41", "F99"}) {
        Flags flags(100);
        CHECK(flags.kept([&](const Bindings& config) { return has(config, flag); }) == Names{flag});
        CHECK(flags.asked.size() <= 15);
    }
}

TEST_CASE("a flag stays if a constraint needs it") {
    CHECK(Flags(8, "F2 == '' or F5 != ''").kept([](const Bindings& config) { return has(config, "F2"); }) ==
          Names{"F2", "F5"});
}

TEST_CASE("a flag that only mends another's harm goes with it") {
    const auto will_do = [](const Bindings& config) {
        return has(config, "F4") && (has(config, "F7") || !has(config, "F0"));
    };
    CHECK(Flags(8).kept(will_do) == Names{"F4"});
}

TEST_CASE("exactly the needed flags remain") {
    CHECK(rc::check([] {
        const auto needed = *rc::gen::container<std::set<int>>(3, rc::gen::resize(100, rc::gen::inRange(0, 20)));
        Names names;
        std::ranges::transform(needed, std::back_inserter(names), [](int n) { return fmt::format("F{}", n); });
        RC_ASSERT(Flags(20).kept([&](const Bindings& config) {
            return std::ranges::all_of(names, [&](const std::string& flag) { return has(config, flag); });
        }) == names);
    }));
}

} // namespace
} // namespace paretune::testing
