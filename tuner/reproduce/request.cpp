#include "tuner/reproduce/request.hpp"

#include <algorithm>

namespace paretune::reproduce {

std::vector<std::string> Request::sizes_over(const std::map<std::string, std::string>& usual) const {
    std::vector<std::string> all = sizes;
    for (const auto& [name, value] : usual) {
        const std::string start = name + "=";
        if (std::ranges::none_of(sizes, [&](const std::string& size) { return size.starts_with(start); })) {
            all.push_back(start + value);
        }
    }
    return all;
}

std::vector<std::vector<repo::Result>> repeat(campaign::Session& session, std::span<const Bindings> configs,
                                              std::size_t repetitions, const Request& request) {
    measure::Lab& lab = session.lab();
    lab.bench().prepare(configs, measure::Purpose::comparison, lab.request(0, true, false));
    std::vector<measure::Runs> all;
    for (const Bindings& config : configs) {
        all.emplace_back(config, lab.workloads());
    }
    for (std::size_t round = 0; round < repetitions && (round == 0 || request.has_time()); ++round) {
        for (std::size_t turn = 0; turn < all.size(); ++turn) {
            lab.run_round(all[(round + turn) % all.size()], round == 0, false);
        }
    }
    return lab.record(all, {.stage = repo::Stage::manual});
}

std::vector<double> samples_of(const repo::Result& result, const std::string& metric) {
    if (result.status != repo::Status::ok) {
        throw RunError("{}: {}: {}", to_text(result.config), name_of(result.status), result.reason);
    }
    const auto samples = result.samples.find(metric);
    return samples == result.samples.end() ? std::vector{result.metrics.at(metric)} : samples->second;
}

void narrow(campaign::Subject& subject, const std::function<bool(const space::Parameter&, const Scalar&)>& keeps) {
    for (space::Parameter& parameter : subject.program.space.parameters) {
        const space::Parameter whole = parameter;
        std::erase_if(parameter.values, [&](const Scalar& value) { return !keeps(whole, value); });
    }
    subject.space = make_space(subject.program, subject.workloads);
}

} // namespace paretune::reproduce
