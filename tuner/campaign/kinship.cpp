#include "tuner/campaign/kinship.hpp"

#include "support/files.hpp"
#include "support/json.hpp"

#include <re2/re2.h>

#include <array>
#include <deque>

namespace paretune::campaign {
namespace {

struct Rule {
    Rule(const std::string& pattern, std::string its_name, std::string its_vendor = "")
        : matches("(?i)" + pattern), name(std::move(its_name)), vendor(std::move(its_vendor)) {}

    RE2 matches;
    std::string name;
    std::string vendor;
};

struct Rules {
    Rules() {
        const Json table = Json::parse(read_file(share_folder() / "meta/device_families.json", 1 << 20));
        for (const Json& entry : table.at("vendors")) {
            vendors.emplace_back(entry.at("pattern"), entry.at("name"));
        }
        for (const Json& entry : table.at("architectures")) {
            architectures.emplace_back(entry.at("pattern"), entry.at("name"), entry.at("vendor"));
        }
    }

    std::deque<Rule> vendors;
    std::deque<Rule> architectures;
};

const Rule* first_match(const std::deque<Rule>& rules, const std::string& text) {
    const auto found = std::ranges::find_if(rules, [&](auto& rule) { return RE2::PartialMatch(text, rule.matches); });
    return found == rules.end() ? nullptr : &*found;
}

} // namespace

std::string_view name_of(Kinship kinship) {
    constexpr std::array<std::string_view, 4> names{"device", "architecture", "vendor", "none"};
    return names.at(static_cast<std::size_t>(kinship));
}

Relatives::Relatives(const repo::Platform& own) : name_(own.device), is_whole_name_(true), family_(family_of(own)) {}

Relatives::Relatives(std::string_view name)
    : name_(repo::canonical_device_name(name)), is_whole_name_(false), family_(family_of({.device = name_})) {}

Relatives::Family Relatives::family_of(const repo::Platform& platform) {
    static const Rules rules;
    if (const Rule* architecture = first_match(rules.architectures, platform.device)) {
        return {architecture->vendor, architecture->name};
    }
    static const RE2 processor(R"((?i)\b(cpu|xeon|core|ryzen|epyc|cortex|neoverse)\b)");
    const std::string kind = !platform.kind.empty()                          ? platform.kind
                             : RE2::PartialMatch(platform.device, processor) ? "cpu"
                                                                             : "gpu";
    const Rule* vendor = first_match(rules.vendors, platform.vendor + " " + platform.device);
    const std::string maker = vendor == nullptr ? platform.vendor : vendor->name;
    Family family{maker.empty() ? "" : maker + " " + kind};
    // PoCL starts a processor's name with the LLVM target that it compiles for.
    static const RE2 target(R"(^([a-z][a-z0-9.-]*[a-z0-9])-[A-Z0-9])");
    if (std::string name; kind == "cpu" && RE2::PartialMatch(platform.device, target, &name)) {
        family.architecture = name;
    }
    return family;
}

Kinship Relatives::kinship(const repo::Platform& other) {
    const auto [place, is_new] = known_.try_emplace({other.vendor, other.device}, Kinship::none);
    if (!is_new) {
        return place->second;
    }
    if (is_whole_name_ ? other.device == name_ : is_named(other, name_)) {
        return place->second = Kinship::device;
    }
    if (const Family family = family_of(other); !family.vendor.empty() && family.vendor == family_.vendor) {
        const bool is_sibling = !family.architecture.empty() && family.architecture == family_.architecture;
        place->second = is_sibling ? Kinship::architecture : Kinship::vendor;
    }
    return place->second;
}

} // namespace paretune::campaign
