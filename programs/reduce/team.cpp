#include "programs/reduce/team.hpp"

#include "support/error.hpp"

#include <sched.h>

#include <algorithm>
#include <sstream>

namespace paretune::reduce {
namespace {

struct Seat {
    /// Nothing for the host's threads.
    std::optional<host::Device> device;
    Macros macros;
};

void set_macro(Macros& macros, std::string_view setting, std::string_view option) {
    const auto [name, value] = split_setting(setting, option);
    if (name == "LANES" && std::ranges::count(std::array{"auto", "1", "2", "4", "8", "16"}, value) == 0) {
        throw InputError("LANES is \"{}\"; give 1, 2, 4, 8 or 16", value);
    }
    if (value == "auto") {
        macros.erase(name);
    } else {
        macros[name] = value;
    }
}

Seat seat_of(const std::string& device, const Macros& common) {
    Seat seat{.macros = common};
    std::istringstream parts(device);
    std::string which;
    std::getline(parts, which, ':');
    for (std::string setting; std::getline(parts, setting, ',');) {
        set_macro(seat.macros, setting, "--device");
    }
    if (which == "default") {
        seat.device = host::open_device();
    } else if (which != "cpu") {
        if (which.empty() || which.find_first_not_of("0123456789") != std::string::npos) {
            throw InputError("--device {}: give default, cpu or one index, and repeat the option for more", which);
        }
        seat.device = host::open_devices(which).front();
    }
    return seat;
}

void add_helpers(std::vector<Seat>& seats, const Macros& common) {
    const auto uses_cores = [](const Seat& seat) { return !seat.device || seat.device->is_cpu(); };
    const bool has_threads = std::ranges::any_of(seats, [](const Seat& seat) { return !seat.device; });
    for (const host::Device& device : host::open_devices("all")) {
        if (!(has_threads && device.is_cpu()) &&
            std::ranges::none_of(seats, [&](auto& seat) { return seat.device && seat.device->id() == device.id(); })) {
            seats.push_back({device, common});
        }
    }
    if (std::ranges::none_of(seats, uses_cores)) {
        seats.push_back({std::nullopt, common});
    }
}

std::size_t spare_cores(const std::vector<Seat>& seats) {
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::max<std::ptrdiff_t>(cores - (std::ssize(seats) - 1), 1);
}

} // namespace

std::pair<std::string, std::string> split_setting(std::string_view setting, std::string_view option) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos || !is_identifier(setting.substr(0, equals)) ||
        setting.find('\n') != std::string_view::npos) {
        throw InputError("{} {}: write NAME=VALUE", option, setting);
    }
    return {std::string(setting.substr(0, equals)), std::string(setting.substr(equals + 1))};
}

std::vector<Member> assemble_team(const Sharing& sharing, const Function& function, const Rows& rows) {
    Macros common;
    for (const std::string& setting : sharing.macros) {
        set_macro(common, setting, "-D");
    }
    std::vector<Seat> seats;
    for (const std::string& device : sharing.devices.empty() ? std::vector<std::string>{"default"} : sharing.devices) {
        seats.push_back(seat_of(device, common));
    }
    if (sharing.helpers == "all") {
        add_helpers(seats, common);
    }
    std::vector<Member> team;
    for (const Seat& seat : seats) {
        if (seat.device) {
            team.push_back({seat.device->name()});
            team.back().workers.push_back(device_worker(*seat.device, function, rows, seat.macros));
        } else {
            const std::size_t threads = sharing.threads > 0 ? sharing.threads : spare_cores(seats);
            team.push_back({fmt::format("cpu, {} thread{}", threads, threads == 1 ? "" : "s"),
                            cpu_workers(threads, function, rows, seat.macros)});
        }
    }
    return team;
}

} // namespace paretune::reduce
