#include "support/error.hpp"
#include "tuner/sensors/dial.hpp"
#include "tuner/sensors/sysfs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace paretune::sensors {

namespace fs = std::filesystem;

namespace {

/// A group of cores, or a GPU, whose frequency lies between two limits. Numbers are in the driver's unit.
struct Domain {
    /// The most trustworthy first.
    std::vector<fs::path> readings;
    fs::path min_file;
    fs::path max_file;
    /// Sorted: every frequency on offer, or only the ends of a range.
    std::vector<double> steps;
    bool is_range = false;

    double nearest(double wanted) const {
        if (is_range) {
            return std::clamp(std::round(wanted), steps.front(), steps.back());
        }
        return std::ranges::min(steps, {}, [&](double step) { return std::abs(step - wanted); });
    }

    /// In an order that never puts the minimum above the maximum, whatever they were.
    std::vector<std::pair<fs::path, long long>> writes(double low, double high) const {
        return {{min_file, std::llround(steps.front())}, {max_file, std::llround(high)}, {min_file, std::llround(low)}};
    }
};

class SysfsDial : public Dial {
public:
    SysfsDial(fs::path folder, double per_mhz, std::vector<Domain> domains)
        : folder_(std::move(folder)), per_mhz_(per_mhz), domains_(std::move(domains)) {}

    /// The fastest domain's, as that is where the work runs.
    std::optional<double> current() const override {
        double fastest = 0;
        for (const Domain& domain : domains_) {
            for (const fs::path& file : domain.readings) {
                if (const std::vector<double> values = read_numbers(file); !values.empty()) {
                    fastest = std::max(fastest, values[0] / per_mhz_);
                    break;
                }
            }
        }
        return fastest > 0 ? std::optional(fastest) : std::nullopt;
    }

    fs::path folder() const override { return folder_; }

    Rescue save() override {
        Rescue rescue{.script = R"(while [ $# -gt 0 ]; do echo "$2" > "$1"; shift 2; done)"};
        for (const Domain& domain : domains_) {
            if (domain.steps.empty()) {
                throw RunError("{}: this driver's clock can be read but not set", folder_.string());
            }
            const double low = read_number(domain.min_file);
            const double high = read_number(domain.max_file);
            // Writing what is there shows a lack of permission before anything has changed.
            write_number(domain.min_file, std::llround(low));
            write_number(domain.max_file, std::llround(high));
            for (const auto& [file, value] : domain.writes(low, high)) {
                saved_.emplace_back(file, value);
                rescue.arguments.insert(rescue.arguments.end(), {file.string(), std::to_string(value)});
            }
        }
        return rescue;
    }

    void restore() override {
        for (const auto& [file, value] : saved_) {
            write_number(file, value);
        }
    }

    /// One domain must offer it. The others, such as a big.LITTLE chip's small cores, come as near as they can.
    void check(double mhz) const override {
        const auto offers = [&](const Domain& domain) {
            return std::abs(domain.nearest(mhz * per_mhz_) / per_mhz_ - mhz) < 1;
        };
        if (std::ranges::none_of(domains_, offers)) {
            const Domain fastest = std::ranges::max(domains_, {}, [](const Domain& one) { return one.steps.back(); });
            std::vector<double> choices = fastest.steps;
            for (double& choice : choices) {
                choice /= per_mhz_;
            }
            throw InputError("{}: {} MHz is not on offer; choose from {:g}", folder_.string(), mhz,
                             fmt::join(choices, fastest.is_range ? " to " : ", "));
        }
    }

    void pin(double mhz) override {
        for (const Domain& domain : domains_) {
            const double step = domain.nearest(mhz * per_mhz_);
            for (const auto& [file, value] : domain.writes(step, step)) {
                write_number(file, value);
            }
        }
    }

    bool is_pinned(double mhz) const override {
        return std::ranges::all_of(domains_, [&](const Domain& domain) {
            const double wanted = domain.nearest(mhz * per_mhz_) / per_mhz_;
            return is_near(read_number(domain.min_file) / per_mhz_, wanted) &&
                   is_near(read_number(domain.max_file) / per_mhz_, wanted);
        });
    }

private:
    fs::path folder_;
    double per_mhz_;
    std::vector<Domain> domains_;
    std::vector<std::pair<fs::path, long long>> saved_;
};

std::vector<double> read_steps(std::initializer_list<fs::path> files) {
    std::vector<double> steps;
    for (const fs::path& file : files) {
        std::ranges::copy(read_numbers(file), std::back_inserter(steps));
    }
    std::ranges::sort(steps);
    return steps;
}

/// Memory buses are devfreq devices too. Older kernels number the folders, and only the link tells the device.
bool is_gpu(const fs::path& folder) {
    std::error_code no_link;
    const std::string name =
        folder.filename().string() + " " + fs::read_symlink(folder / "device", no_link).filename().string();
    const auto mentions = [&](const char* word) { return name.find(word) != std::string::npos; };
    return (mentions("gpu") || mentions("mali") || mentions("kgsl-3d")) && !mentions("bw") && !mentions("bus");
}

} // namespace

std::unique_ptr<Dial> cpufreq_dial() {
    const fs::path folder = sysfs("devices/system/cpu/cpufreq");
    std::vector<Domain> domains;
    for (const fs::path& policy : entries(folder, "policy")) {
        Domain domain{.readings = {policy / "cpuinfo_cur_freq", policy / "scaling_cur_freq"},
                      .min_file = policy / "scaling_min_freq",
                      .max_file = policy / "scaling_max_freq",
                      .steps = read_steps({policy / "scaling_available_frequencies"})};
        if (domain.steps.empty()) {
            domain.steps = read_steps({policy / "cpuinfo_min_freq", policy / "cpuinfo_max_freq"});
            domain.is_range = true;
        }
        // The files of a policy whose cores are all offline cannot be read.
        if (read_line(policy / "scaling_cur_freq") || read_line(domain.max_file)) {
            domains.push_back(std::move(domain));
        }
    }
    return domains.empty() ? nullptr : std::make_unique<SysfsDial>(folder, 1e3, std::move(domains));
}

std::unique_ptr<Dial> devfreq_dial() {
    for (const fs::path& folder : entries(sysfs("class/devfreq"))) {
        if (is_gpu(folder)) {
            const Domain domain{.readings = {folder / "cur_freq"},
                                .min_file = folder / "min_freq",
                                .max_file = folder / "max_freq",
                                .steps = read_steps({folder / "available_frequencies"})};
            return std::make_unique<SysfsDial>(folder, 1e6, std::vector{domain});
        }
    }
    return nullptr;
}

std::unique_ptr<Dial> hwmon_dial(const std::string& pci_address) {
    for (const fs::path& chip : entries(pci_folder(pci_address) / "hwmon")) {
        if (read_line(chip / "freq1_input")) {
            return std::make_unique<SysfsDial>(chip, 1e6, std::vector{Domain{.readings = {chip / "freq1_input"}}});
        }
    }
    return nullptr;
}

} // namespace paretune::sensors
