#include "tuner/exchange/units.hpp"

#include "tuner/recorded/cells.hpp"

#include <fmt/chrono.h>

#include <charconv>
#include <chrono>

namespace paretune::exchange {

std::optional<double> per_second(std::string_view unit) {
    static const std::map<std::string, double> units{
        {"s", 1},    {"seconds", 1}, {"ms", 1e3},           {"milliseconds", 1e3}, {"miliseconds", 1e3},
        {"us", 1e6}, {"µs", 1e6},    {"microseconds", 1e6}, {"ns", 1e9},           {"nanoseconds", 1e9}};
    const auto found = units.find(recorded::folded(unit));
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

std::int64_t parse_timestamp(std::string_view text) {
    using namespace std::chrono;
    const auto field = [&](std::size_t at, std::size_t width) {
        int number = 0;
        const std::string_view digits = text.substr(std::min(at, text.size()), width);
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
        return number;
    };
    const year_month_day date(year(field(0, 4)), month(field(5, 2)), day(field(8, 2)));
    if (text.size() < 19 || text[4] != '-' || text[13] != ':' || !date.ok() || date.year() < year(1970)) {
        return 0;
    }
    microseconds time =
        sys_days(date).time_since_epoch() + hours(field(11, 2)) + minutes(field(14, 2)) + seconds(field(17, 2));
    std::size_t at = 19;
    if (text.substr(at).starts_with('.')) {
        ++at;
        for (int worth = 100'000; at < text.size() && text[at] >= '0' && text[at] <= '9'; worth /= 10, ++at) {
            time += microseconds(worth * (text[at] - '0'));
        }
    }
    if (at < text.size() && (text[at] == '+' || text[at] == '-')) {
        const minutes zone =
            hours(field(at + 1, 2)) + minutes(field(text.size() > at + 4 ? text.size() - 2 : text.size(), 2));
        time += text[at] == '+' ? -zone : zone;
    }
    return time.count();
}

std::string timestamp_text(std::int64_t microseconds) {
    return fmt::format("{:%F %T}.{:06}+00:00", fmt::gmtime(microseconds / 1'000'000), microseconds % 1'000'000);
}

Scalar typed(std::string_view text) {
    return text.empty() ? Scalar("") : recorded::NumberReader(false).values({std::string(text)}).front();
}

} // namespace paretune::exchange
