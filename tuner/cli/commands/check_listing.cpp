#include "tuner/cli/commands/check_listing.hpp"

#include "support/json.hpp"
#include "tuner/cli/wording.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace paretune::cli {
namespace {

constexpr int max_listed = 100'000'000;
constexpr std::size_t chunk_bytes = 1 << 16;

void write_out(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
        throw RunError("cannot write the list: {}", std::strerror(errno));
    }
}

/// Writes points as text. Each value is formatted once, and a line keeps what it shares with the one before.
class LineMaker {
public:
    LineMaker(const std::vector<space::Parameter>& parameters, bool json) : starts_(parameters.size() + 1) {
        for (const space::Parameter& parameter : parameters) {
            const std::string glue = words_.empty() ? "" : json ? "," : " ";
            const std::string key = glue + (json ? dump(parameter.name) + ":" : parameter.name + "=");
            std::vector<std::string>& words = words_.emplace_back();
            for (const Scalar& value : parameter.values) {
                words.push_back(key + (json ? dump(value) : value_word(value)));
            }
        }
    }

    const std::string& line(space::Point point) {
        std::size_t index = std::ranges::mismatch(point, previous_).in1 - point.begin();
        line_.resize(starts_[index]);
        for (; index < point.size(); ++index) {
            starts_[index] = line_.size();
            line_ += words_[index][point[index]];
        }
        previous_ = std::move(point);
        return line_;
    }

private:
    std::vector<std::vector<std::string>> words_;
    std::vector<std::size_t> starts_;
    space::Point previous_;
    std::string line_;
};

} // namespace

void print_listing(const space::Space& space, bool json) {
    // Listing a space that could not be counted may try every combination.
    if (const space::Count& steps = space.valid().exact ? space.valid() : space.cartesian(); steps.value > max_listed) {
        throw InputError("--list would go through {} configurations, and its limit is {}; leave it out to count them",
                         to_digits(steps), max_listed);
    }
    LineMaker maker(space.parameters(), json);
    std::string chunk = json ? fmt::format(R"({{"cartesian":{},"configs":[)", to_digits(space.cartesian())) : "";
    std::size_t listed = 0;
    const auto next = space.walk();
    while (std::optional<space::Point> point = next()) {
        if (json) {
            chunk += listed == 0 ? "\n{" : ",\n{";
        }
        chunk += maker.line(std::move(*point));
        chunk += json ? '}' : '\n';
        ++listed;
        if (chunk.size() >= chunk_bytes) {
            write_out(chunk);
            chunk.clear();
        }
    }
    write_out(json ? fmt::format("{}\n],\"valid\":{}}}\n", chunk, listed) : chunk);
}

} // namespace paretune::cli
