#include "tuner/reproduce/hog_sets.hpp"

#include "datasets/image.hpp"
#include "support/files.hpp"
#include "tuner/campaign/tuning.hpp"
#include "tuner/exchange/ck_experiment.hpp"
#include "tuner/measure/interrupt.hpp"
#include "tuner/measure/verdict.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::reproduce {
namespace {

constexpr std::size_t small_set = 20;
constexpr std::size_t least_sides = 2;
/// Of the time, what may go to tuning the kernel.
constexpr double tuning_share = 0.25;

HogPoint read_point(const exchange::CkPoint& stored, const std::string& place) {
    HogPoint point;
    for (const auto& [name, value] : stored.features) {
        if (const std::optional<double> number = to_number(value)) {
            point.features[name] = *number;
        }
        point.picture = name == "pool_dir" ? to_text(value) : point.picture;
    }
    const auto refuse = [&](std::string_view name) {
        return InputError("{}: the point {} has no positive {}; give an unchanged copy of the measurements", place,
                          stored.id, name);
    };
    for (const char* name : {"size", "image_cols", "image_rows", "cpu_freq", "gpu_freq", "GWS_0", "GWS_1", "GWS_2"}) {
        if (!point.features.contains(name) || !(point.features.at(name) > 0)) {
            throw refuse(name);
        }
    }
    for (const auto& [name, time] :
         {std::pair("cpu", &point.host), {"gpu_only", &point.device}, {"gpu_copy", &point.with_transfers}}) {
        const auto samples = stored.characteristics.find(name);
        *time =
            samples == stored.characteristics.end() || samples->second.empty() ? 0 : std::ranges::min(samples->second);
        if (!(*time > 0)) {
            throw refuse(name);
        }
    }
    return point;
}

HogSets read_sets(const std::filesystem::path& data) {
    std::filesystem::path source = data;
    for (const char* inside : {"ck-experiments.tar.xz", "experiment"}) {
        source = exists(data / inside) ? data / inside : source;
    }
    const std::vector<exchange::CkExperiment> experiments = read_ck(source, exchange::CkDetail::top_level);
    HogSets sets;
    for (const std::string name : {"t604", "t604-small", "t628", "t628-as-t604", "t628-small"}) {
        const auto found = std::ranges::find(experiments, "hog-mali-" + name, &exchange::CkExperiment::name);
        if (found == experiments.end() || found->points.size() < 2) {
            throw InputError("--data {}: it lacks the experiment hog-mali-{}; give a copy of the repository "
                             "ctuning/reproduce-ck-paper-large-experiments",
                             data.string(), name);
        }
        sets[name].label = "Mali-T" + name.substr(1);
        for (const exchange::CkPoint& point : found->points) {
            sets[name].points.push_back(read_point(point, (source / found->name).string()));
        }
    }
    return sets;
}

/// Pictures of the planned sizes, tiled from the bundled daylight scene.
std::vector<std::string> write_pictures(const Description& description, std::size_t count,
                                        const std::filesystem::path& folder) {
    const datasets::Image scene = datasets::read_image(datasets::Dataset::open("day").as_file(folder));
    std::vector<std::string> files;
    const std::size_t planned = description.plan.at("widths").size();
    for (std::size_t at = 0; at < count; ++at) {
        const auto side = [&](const char* key) {
            return static_cast<std::size_t>(*to_number(description.plan.at(key)[at * planned / count]));
        };
        datasets::Image picture{side("widths"), side("heights")};
        for (std::size_t y = 0; y < picture.height; ++y) {
            const auto row = scene.samples.begin() + static_cast<std::ptrdiff_t>(y % scene.height * scene.width);
            for (std::size_t x = 0; x < picture.width; x += scene.width) {
                picture.samples.insert(picture.samples.end(), row,
                                       row + static_cast<std::ptrdiff_t>(std::min(scene.width, picture.width - x)));
            }
        }
        files.push_back(folder / fmt::format("day-{}x{}.pgm", picture.width, picture.height));
        write_file(files.back(), encode_pgm(picture));
    }
    return files;
}

class Measurer {
public:
    Measurer(const Description& description, const Request& request)
        : description_(description), request_(request), pictures_(request.datasets) {
        const std::vector<std::string> sides = description.texts("sides");
        const std::size_t planned = pictures_.empty() ? description.plan.at("widths").size() : pictures_.size();
        const double share = std::sqrt(static_cast<double>(request.budget.value_or(planned * sides.size())) /
                                       static_cast<double>(planned * sides.size()));
        if (pictures_.empty()) {
            pictures_ = write_pictures(
                description, std::clamp<std::size_t>(std::lround(share * static_cast<double>(planned)), 1, planned),
                folder_.path());
        }
        const std::size_t count =
            std::clamp(request.budget.value_or(planned * sides.size()) / pictures_.size(), least_sides, sides.size());
        // From the ends inwards, so that running out of time leaves a gap and not a cliff.
        for (std::size_t at = 0; at < count; ++at) {
            sides_.push_back(sides[(at % 2 == 0 ? at / 2 : count - 1 - at / 2) * (sides.size() - 1) / (count - 1)]);
        }
    }

    HogSets measure(bool needs_two) {
        const bool has_two_devices = needs_two && request_.places.size() > 1;
        const Bindings config = tuned(request_.places.back());
        const Bindings other_config = has_two_devices ? tuned(request_.places.front()) : config;
        HogSets sets;
        for (std::size_t at = 0; at < sides_.size() && (at < least_sides || request_.has_time()); ++at) {
            request_.tell(fmt::format("measuring blocks of side {} ({} of {})", sides_[at], at + 1, sides_.size()));
            const HogSet device = on_device(request_.places.back(), config, sides_[at]);
            const std::vector<Bindings> builds{{{"OPT", "-O2"}}, {{"OPT", "-O0"}}};
            const campaign::Subject subject = subject_at(description_.text("host"), sides_[at], pictures_);
            campaign::SessionSettings host = request_.places.back();
            host.device.clear();
            campaign::Session session(subject, host);
            session.anchor();
            const auto times = repeat(session, std::span(builds).first(needs_two && !has_two_devices ? 2 : 1),
                                      description_.count("repetitions"), request_);
            add(sets["t628"], device, times, 0);
            if (needs_two) {
                add(sets["t604"],
                    has_two_devices ? on_device(request_.places.front(), other_config, sides_[at]) : device, times,
                    has_two_devices ? 0 : 1);
            }
        }
        return sets;
    }

private:
    static void add(HogSet& set, const HogSet& device, const std::vector<std::vector<repo::Result>>& host,
                    std::size_t build) {
        set.label = device.label + (build == 0 ? "" : " with an unoptimised host");
        for (std::size_t picture = 0; picture < device.points.size(); ++picture) {
            set.points.emplace_back(device.points[picture]).host =
                std::ranges::min(samples_of(host[picture].at(build), "time"));
        }
    }

    campaign::Subject subject_at(const std::string& program, const std::string& side, std::vector<std::string> pictures,
                                 std::vector<program::Objective> objectives = {}) const {
        return campaign::load_subject({program, std::move(pictures),
                                       request_.sizes_over({{"side", side}, {"blocks", description_.text("blocks")}}),
                                       std::move(objectives)});
    }

    /// One configuration serves all sizes, as in the report, so only those that the smallest blocks allow are tried.
    Bindings tuned(const campaign::SessionSettings& place) const {
        request_.tell("tuning the kernel");
        campaign::Subject subject =
            subject_at(description_.text("program"), description_.text("tuning_side"), {pictures_.front()});
        const std::vector workloads{
            subject.workloads.front(),
            subject_at(description_.text("program"), sides_.front(), {pictures_.front()}).workloads.front()};
        subject.space = make_space(subject.program, workloads);
        campaign::Session session(subject, place);
        const campaign::Budget budget{std::min(description_.count("tuning_budget"), request_.budget.value_or(SIZE_MAX)),
                                      request_.seconds ? std::optional(tuning_share * *request_.seconds)
                                                       : std::nullopt};
        if (tune(session, {"auto", budget, request_.seed}, [](auto&) {}).ending == campaign::Ending::interrupted) {
            throw measure::Interrupted();
        }
        const measure::Entry* best = judge(session.ledger()).best;
        return best == nullptr ? session.default_config() : best->config;
    }

    HogSet on_device(const campaign::SessionSettings& place, const Bindings& config, const std::string& side) const {
        const campaign::Subject subject =
            subject_at(description_.text("program"), side, pictures_, {{"time_with_transfers"}});
        campaign::Session session(subject, place);
        session.anchor();
        // One more, since the first is verified and loads the code.
        const auto results = repeat(session, {&config, 1}, description_.count("repetitions") + 1, request_);
        HogSet set{session.ledger().contexts().front().platform.device};
        for (const program::Workload& workload : subject.workloads) {
            const repo::Result& result = results[set.points.size()].front();
            set.points.push_back({.picture = workload.dataset,
                                  .features = {{"size", number_in(workload.sizes, "side")},
                                               {"image_cols", number_in(workload.sizes, "width")},
                                               {"image_rows", number_in(workload.sizes, "height")}},
                                  .device = std::ranges::min(samples_of(result, "time")),
                                  .with_transfers = std::ranges::min(samples_of(result, "time_with_transfers"))});
        }
        return set;
    }

    const Description& description_;
    const Request& request_;
    ScratchFolder folder_;
    std::vector<std::string> pictures_;
    std::vector<std::string> sides_;
};

} // namespace

HogSets hog_sets(const Description& description, const Request& request, bool needs_two) {
    if (!request.data.empty()) {
        return read_sets(request.data);
    }
    if (std::ranges::any_of(request.sizes, [](const std::string& size) { return !size.starts_with("blocks="); })) {
        throw InputError("--size: {} sets the other sizes itself; only blocks=N is free", description.name);
    }
    HogSets sets = Measurer(description, request).measure(needs_two);
    for (const std::string platform : {"t604", "t628"}) {
        if (sets.contains(platform)) {
            HogSet& small = sets[platform + "-small"] = sets.at(platform);
            Random(request.seed).shuffle(small.points);
            small.points.resize(std::min(small_set, (small.points.size() + 1) / 2));
        }
    }
    sets["t628-as-t604"] = sets.at("t628");
    return sets;
}

std::vector<const HogSet*> platforms_of(const HogSets& sets) {
    std::vector<const HogSet*> platforms;
    for (const char* name : {"t604", "t628"}) {
        if (sets.contains(name)) {
            platforms.push_back(&sets.at(name));
        }
    }
    return platforms;
}

} // namespace paretune::reproduce
