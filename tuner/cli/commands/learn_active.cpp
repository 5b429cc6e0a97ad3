#include "tuner/cli/commands/learn_active.hpp"

#include "support/stopwatch.hpp"
#include "support/suggest.hpp"
#include "tuner/campaign/tuning.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/learn/stored_sheet.hpp"
#include "tuner/measure/confirmation.hpp"
#include "tuner/measure/devices.hpp"
#include "tuner/measure/interrupt.hpp"
#include "tuner/measure/verdict.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::cli {
namespace {

constexpr std::size_t usual_budget = 20;
/// Of --time, what may go to new points, and to any one search. The rest completes the points, without which their
/// picks could not be judged.
constexpr double exploring_share = 0.7;
constexpr double search_share = 0.2;
constexpr double seconds_of_trial = 0.3;

std::vector<double> parse_range(const std::string& text) {
    const std::size_t dots = text.find("..");
    std::vector<double> values;
    const std::string list = dots == std::string::npos ? text : text.substr(0, dots) + "," + text.substr(dots + 2);
    bool is_whole = true;
    for (const Scalar& value : expression::Expression(list, {}).evaluate_list({})) {
        values.push_back(to_number(value).value_or(learn::unmeasured));
        is_whole = is_whole && !std::holds_alternative<double>(value);
    }
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) || values.size() < 2 ||
        (dots != std::string::npos && (values.size() > 2 || values[0] >= values[1]))) {
        throw InputError("give LOW..HIGH, or a list of at least two numbers");
    }
    std::ranges::sort(values);
    return dots == std::string::npos ? values : learn::spread_values(values[0], values[1], is_whole ? 1 : 0);
}

class Explorer {
public:
    Explorer(const Options& options, const SelectorOptions& selector, const learn::Ranges& stated)
        : options_(options), selector_(selector), stated_(stated), subject_(load_subject(options)) {
        std::ranges::transform(subject_.program.sizes, std::back_inserter(settable_), &program::Size::name);
        for (const space::Parameter& parameter : subject_.program.space.parameters) {
            if (is_given(parameter)) {
                settable_.push_back(parameter.name);
            }
        }
        for (const std::string& name : stated | std::views::keys) {
            if (std::ranges::count(settable_, name) == 0) {
                throw InputError("--range {}: that is no size, nor a parameter that --feature names; {}", name,
                                 suggest(name, settable_));
            }
            if (std::ranges::any_of(options.sizes,
                                    [&](const std::string& size) { return size.starts_with(name + "="); })) {
                throw InputError("--range {0}: --size fixes {0}; leave one of them out", name);
            }
        }
        devices_ = options.devices;
        const bool chooses_device = std::ranges::count(selector.question.chosen, device_column_) > 0;
        for (std::size_t index = 0, count = chooses_device && devices_.empty() ? measure::list_devices().size() : 0;
             index < count; ++index) {
            devices_.push_back(std::to_string(index));
        }
        devices_.resize(std::max<std::size_t>(devices_.size(), 1));
    }

    std::vector<Bindings> explore(std::size_t count) {
        try {
            for (const std::string& device : devices_) {
                platforms_.push_back(
                    campaign::Session(subject_, settings_on(device)).ledger().contexts().front().platform);
            }
            open();
            while (added_.size() < count && has_time(exploring_share) && add_point()) {
            }
            fill_gaps();
        } catch (const measure::Interrupted&) {
            fmt::print(stderr, "interrupted; what was measured is kept\n");
        }
        return added_;
    }

private:
    bool is_given(const space::Parameter& parameter) const {
        const learn::Question& question = selector_.question;
        const bool is_chosen = std::ranges::count(question.chosen, parameter.name) > 0;
        const bool names_parameters = std::ranges::count(question.chosen, device_column_) < std::ssize(question.chosen);
        return !is_chosen && (names_parameters || !parameter.clock.empty() ||
                              std::ranges::count(question.features, parameter.name) > 0);
    }

    bool has_time(double share = 1) const {
        return clock_.seconds() < share * options_.seconds.value_or(learn::forbidden);
    }

    campaign::SessionSettings settings_on(const std::string& device) const {
        Options one = options_;
        one.devices.assign(device.empty() ? 0 : 1, device);
        return session_settings(one);
    }

    void reload() {
        evidence_ = gather_evidence(options_, selector_);
        sources_ = dataset_sources(evidence_, options_);
        std::erase_if(evidence_.cases, [&](const learn::Case& one) {
            return !one.device.empty() &&
                   std::ranges::none_of(platforms_, [&](auto& platform) { return is_called(platform, one.device); });
        });
    }

    static bool is_called(const repo::Platform& platform, const std::string& label) {
        return label == platform.device || label == platform.reported_name;
    }

    /// A dataset that can be found here and gave these inputs: the labelled one, or else one of their sizes.
    std::optional<std::string> source_of(const Bindings& inputs) const {
        for (const repo::History& history : evidence_.histories) {
            const repo::Context& context = history.context;
            const auto agrees = [&](const auto& input) {
                const auto size = context.sizes.find(input.first);
                return input.first == learn::free_name(subject_.program, "dataset")
                           ? input.second == Scalar(context.dataset)
                       : input.first == "dataset_mean"
                           ? to_number(input.second) == evidence_.described.at(context.dataset_hash).at(input.first)
                           : size == context.sizes.end() ||
                                 std::ranges::count(program::dataset_size_names(), input.first) == 0 ||
                                 context.dataset_hash.empty() || size->second == input.second;
            };
            if (sources_.contains(context.dataset_hash) && std::ranges::all_of(inputs, agrees)) {
                return sources_.at(context.dataset_hash);
            }
        }
        return evidence_.histories.empty() ? std::optional(sources_.begin()->second) : std::nullopt;
    }

    /// Nothing if the program or its default does not take these inputs.
    std::optional<campaign::Subject> subject_at(const Bindings& inputs) {
        const std::optional<std::string> source = source_of(inputs);
        Options here = options_;
        here.datasets.assign(source.value_or("").empty() ? 0 : 1, source.value_or(""));
        for (const program::Size& size : subject_.program.sizes) {
            const auto sets_it = [&](const std::string& setting) { return setting.starts_with(size.name + "="); };
            if (inputs.contains(size.name) && std::ranges::none_of(here.sizes, sets_it)) {
                here.sizes.push_back(size.name + "=" + to_text(inputs.at(size.name)));
            }
        }
        try {
            campaign::Subject subject = load_subject(here);
            default_point(subject.program, subject.workloads, subject.space);
            return source ? std::optional(std::move(subject)) : std::nullopt;
        } catch (const InputError& error) {
            last_refusal_ = error.what();
            return std::nullopt;
        }
    }

    /// The configurations of `choices` at these inputs that belong on this platform.
    std::vector<Bindings> configs_at(const campaign::Subject& subject, const repo::Platform& platform,
                                     std::span<const learn::Choice> choices, const Bindings& inputs) const {
        std::vector<Bindings> configs;
        for (const learn::Choice& choice : choices) {
            Bindings config = subject.space.config(default_point(subject.program, subject.workloads, subject.space));
            for (const space::Parameter& parameter : subject.space.parameters()) {
                if (choice.config.contains(parameter.name)) {
                    config[parameter.name] = choice.config.at(parameter.name);
                }
                for (const Scalar& value :
                     inputs.contains(parameter.name) ? std::span(parameter.values) : std::span<const Scalar>()) {
                    const Scalar& wanted = inputs.at(parameter.name);
                    if (to_number(value) ? to_number(value) == to_number(wanted) : value == wanted) {
                        config[parameter.name] = value;
                    }
                }
            }
            const auto device = choice.config.find(device_column_);
            if (subject.space.find(config) &&
                (device == choice.config.end() || is_called(platform, to_text(device->second)))) {
                configs.push_back(std::move(config));
            }
        }
        return configs;
    }

    /// On `device`, or on all if that is empty. A search may find what no other point would suggest.
    void measure(const Bindings& inputs, const std::string& device, std::span<const learn::Choice> choices,
                 bool searches) {
        const std::optional<campaign::Subject> subject = subject_at(inputs);
        for (std::size_t at = 0; subject && at < devices_.size() && has_time(); ++at) {
            if (!device.empty() && !is_called(platforms_[at], device)) {
                continue;
            }
            try {
                campaign::Session session(*subject, settings_on(devices_[at]));
                const campaign::Budget budget{options_.budget.value_or(usual_budget),
                                              options_.seconds ? std::optional(search_share * *options_.seconds)
                                                               : std::nullopt};
                if (!searches) {
                    session.anchor();
                } else if (tune(session, {options_.strategy, budget, options_.seed}, [](auto&) {}).ending ==
                           campaign::Ending::interrupted) {
                    throw measure::Interrupted();
                }
                if (searches && session.ledger().front().empty()) {
                    throw RunError("{}", why_nothing_wins(*subject, session.ledger()));
                }
                std::vector<Bindings> configs = configs_at(*subject, platforms_[at], choices, inputs);
                const auto is_known = [&](const Bindings& config) { return session.ledger().find(config) != nullptr; };
                if (!std::ranges::all_of(configs, is_known)) {
                    if (const measure::Entry* best = judge(session.ledger()).best) {
                        configs.push_back(best->config);
                    }
                    hold_trial(session.lab(), configs, seconds_of_trial);
                }
            } catch (const RunError& error) {
                if (evidence_.cases.empty()) {
                    throw;
                }
                fmt::print(stderr, "passing over {}: {}\n", printable(to_text(inputs)), printable(error.what()));
            }
        }
    }

    static std::vector<learn::Choice> contenders(const learn::Problem& problem) {
        std::vector<learn::Choice> choices;
        for (const std::size_t choice : shortlist(learn::Ground(problem), all_rows(problem))) {
            choices.push_back(problem.choices[choice]);
        }
        return choices;
    }

    /// Searches at both ends of the ranges, or at the usual inputs, unless there is something to go by.
    void open() {
        reload();
        const bool has_start = std::ranges::all_of(platforms_, [&](const repo::Platform& platform) {
            return std::ranges::count_if(evidence_.histories, [&](auto& history) {
                       return history.context.platform == platform;
                   }) > (stated_.empty() ? 0 : 1);
        });
        for (const bool is_high : has_start         ? std::vector<bool>()
                                  : stated_.empty() ? std::vector{false}
                                                    : std::vector{false, true}) {
            Bindings inputs;
            for (const auto& [name, values] : stated_) {
                inputs[name] = learn::as_scalar(is_high ? values.back() : values.front());
            }
            if (!subject_at(inputs)) {
                throw InputError("--range: {} cannot be measured: {}", to_text(inputs), last_refusal_);
            }
            fmt::print(stderr, "searching at {}\n", inputs.empty() ? "the usual inputs" : to_text(inputs));
            measure(inputs, "", {}, true);
            reload();
        }
    }

    void fill_gaps() {
        for (const learn::Case& one : evidence_.cases) {
            const std::vector<std::size_t> choices = shortlist(learn::Ground(one.problem), all_rows(one.problem));
            for (std::size_t point = 0; point < one.problem.points() && has_time(); ++point) {
                const auto is_gap = [&](std::size_t choice) { return std::isnan(one.problem.costs_at(point)[choice]); };
                if (std::ranges::any_of(choices, is_gap) && subject_at(one.problem.inputs_at(point))) {
                    fmt::print(stderr, "completing {}\n", printable(to_text(one.problem.inputs_at(point))));
                    measure(one.problem.inputs_at(point), one.device, contenders(one.problem), false);
                }
            }
        }
        reload();
    }

    learn::Ranges ranges(const learn::Problem& problem) const {
        learn::Ranges all = ranges_for(problem, stated_, settable_);
        for (const space::Parameter& parameter : subject_.program.space.parameters) {
            const auto range = all.find(parameter.name);
            if (range == all.end()) {
                continue;
            }
            std::vector<double> declared;
            for (const Scalar& value : parameter.values) {
                const double number = to_number(value).value_or(learn::unmeasured);
                if (stated_.empty() ? !std::isnan(number)
                                    : number >= range->second.front() && number <= range->second.back()) {
                    declared.push_back(number);
                }
            }
            if (declared.empty()) {
                throw InputError("--range {}: the program declares no value in that range", parameter.name);
            }
            std::ranges::sort(declared);
            range->second = std::move(declared);
        }
        return all;
    }

    bool add_point() {
        fill_gaps();
        if (evidence_.cases.empty()) {
            return false;
        }
        const learn::Case& one = evidence_.cases[added_.size() % evidence_.cases.size()];
        learn::Settings settings = selector_.settings();
        settings.seed = options_.seed;
        const std::vector<learn::Doubt> doubts =
            most_doubtful(one.problem, settings, ranges(one.problem), 1, [&](const learn::Doubt& doubt) {
                return tried_.emplace(one.device, doubt.inputs).second && subject_at(doubt.inputs);
            });
        if (doubts.empty()) {
            fmt::print(stderr, "no other point is left to measure; --range NAME=LOW..HIGH offers more\n");
            return false;
        }
        const Bindings& inputs = added_.emplace_back(doubts.front().inputs);
        fmt::print(stderr, "measuring {} ({:.0f}% of the committee dissents)\n", printable(to_text(inputs)),
                   100 * doubts.front().dissent);
        measure(inputs, one.device, contenders(one.problem), true);
        reload();
        return true;
    }

    const Options& options_;
    const SelectorOptions& selector_;
    const learn::Ranges& stated_;
    campaign::Subject subject_;
    std::string device_column_ = learn::free_name(subject_.program, "device");
    std::vector<std::string> settable_;
    std::vector<std::string> devices_;
    /// One for each of `devices_`.
    std::vector<repo::Platform> platforms_;
    Evidence evidence_;
    std::map<std::string, std::string> sources_;
    std::set<std::pair<std::string, Bindings>> tried_;
    std::vector<Bindings> added_;
    std::string last_refusal_;
    Stopwatch clock_;
};

} // namespace

learn::Ranges parse_ranges(std::span<const std::string> texts) {
    learn::Ranges ranges;
    for (const std::string& text : texts) {
        const std::size_t equals = text.find('=');
        try {
            if (equals == std::string::npos) {
                throw InputError("write it as NAME=LOW..HIGH or NAME=8,16,32");
            }
            ranges[text.substr(0, equals)] = parse_range(text.substr(equals + 1));
        } catch (const InputError& error) {
            throw InputError("--range {}: {}", text, error.what());
        }
    }
    return ranges;
}

learn::Ranges ranges_for(const learn::Problem& problem, const learn::Ranges& stated,
                         std::span<const std::string> settable) {
    learn::Ranges ranges = stated;
    for (const learn::Feature& feature : problem.features) {
        if (stated.empty() && !feature.level && !feature.is_ignored && std::ranges::count(settable, feature.name) > 0) {
            ranges[feature.name] = learn::values_between(feature.values);
        }
    }
    return ranges;
}

std::vector<Bindings> learn_actively(const Options& options, const SelectorOptions& selector,
                                     const learn::Ranges& stated, std::size_t count) {
    measure::catch_interrupts();
    return Explorer(options, selector, stated).explore(count);
}

} // namespace paretune::cli
