#include "tuner/program/workload.hpp"

#include "support/suggest.hpp"
#include "tuner/program/digest.hpp"
#include "tuner/program/values.hpp"

#include <algorithm>

namespace paretune::program {
namespace {

Scalar as_size(const Scalar& value, bool is_real) {
    const std::optional<double> number = to_number(value);
    if (!number || !std::isfinite(*number)) {
        throw InputError("\"{}\" is not a finite number, as a size must be", to_text(value));
    }
    const std::optional<std::int64_t> whole = whole_number(value);
    return whole && !is_real ? Scalar(*whole) : Scalar(*number);
}

/// A size that the file states as a count must stay one.
void check_override(const Scalar& value, const Size* declared) {
    std::optional<std::int64_t> stated = 1;
    if (declared != nullptr && declared->formula.variables().empty()) {
        stated = declared->is_real ? std::nullopt : whole_number(declared->formula.evaluate({}));
    } else if (declared != nullptr) {
        return;
    }
    if (stated && (!whole_number(value) || (*stated >= 0 && *whole_number(value) < 0))) {
        throw InputError("this size is a whole number{}", *stated >= 0 ? " and cannot be negative" : "");
    }
}

void add_override(const Program& program, const std::string& text, Bindings& overrides) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
        throw InputError("write it as NAME=VALUE");
    }
    const std::string name = text.substr(0, equals);
    std::vector<std::string> names = program.dataset ? dataset_size_names() : std::vector<std::string>();
    std::ranges::transform(program.sizes, std::back_inserter(names), &Size::name);
    if (std::ranges::count(names, name) == 0) {
        throw InputError("{} has no size \"{}\"; {}", program.name, name, suggest(name, names));
    }
    const auto size = std::ranges::find(program.sizes, name, &Size::name);
    const Size* const declared = size == program.sizes.end() ? nullptr : &*size;
    const Scalar value = as_size(expression::Expression(text.substr(equals + 1), {}).evaluate({}),
                                 declared != nullptr && declared->is_real);
    check_override(value, declared);
    if (!overrides.emplace(name, value).second) {
        throw InputError("{} is given twice; run once for each value", name);
    }
}

void require_size(const Program& program, const Workload& workload, const std::string& name) {
    if (!workload.sizes.contains(name) && workload.dataset.empty()) {
        throw InputError("{0}: without a dataset it needs the size \"{1}\"; add --size {1}=VALUE",
                         program.file.string(), name);
    }
    if (!workload.sizes.contains(name)) {
        throw InputError("{0}: it needs the size \"{1}\", which the dataset {2} does not give; add --size {1}=VALUE",
                         program.file.string(), name, workload.dataset);
    }
}

void compute_size(const Program& program, const Size& size, Workload& workload) {
    bool from_dataset = false;
    for (const std::string& name : size.formula.variables()) {
        require_size(program, workload, name);
        from_dataset = from_dataset || std::ranges::count(workload.sizes_from_dataset, name) != 0;
    }
    try {
        workload.sizes[size.name] = as_size(size.formula.evaluate(workload.sizes), size.is_real);
    } catch (const InputError& error) {
        throw InputError("{}: sizes.{}: {}", program.file.string(), size.name, error.what());
    }
    if (from_dataset) {
        workload.sizes_from_dataset.push_back(size.name);
    }
}

/// A command reads its dataset itself, so that may be any file or folder.
Workload open_dataset(const Program& program, const std::string& name, const std::filesystem::path& folder) {
    Workload workload;
    std::error_code error;
    const bool is_path = std::holds_alternative<CommandBody>(program.body) && !name.empty() &&
                         std::ranges::count(datasets::Dataset::bundled_names(), name) == 0 &&
                         exists(folder / name, error);
    if (is_path) {
        workload.dataset_path = real_path(folder / name);
        workload.dataset = workload.dataset_path.filename().string();
        workload.dataset_hash = hash_of_path(workload.dataset_path);
    }
    if (!is_path || (!program.dataset->sizes_read.empty() && !is_directory(workload.dataset_path))) {
        workload.data = std::make_shared<const datasets::Dataset>(datasets::Dataset::open(name, folder));
    }
    if (!is_path) {
        workload.dataset = workload.data->name();
        workload.dataset_hash = workload.data->hash();
    }
    return workload;
}

Workload bind_sizes(const Program& program, Workload workload, const Bindings& overrides) {
    workload.sizes = overrides;
    if (workload.data && (std::holds_alternative<KernelBody>(program.body) || !program.dataset->sizes_read.empty())) {
        for (const auto& [name, value] : workload.data->sizes(program.dataset->type)) {
            if (workload.sizes.emplace(name, value).first->second != value) {
                throw InputError("--size {0}: the dataset {1} has {0}={2}; drop the option, or use another dataset",
                                 name, workload.dataset, to_text(value));
            }
            workload.sizes_from_dataset.push_back(name);
        }
    }
    for (const Size& size : program.sizes) {
        if (!workload.sizes.contains(size.name)) {
            compute_size(program, size, workload);
        }
    }
    for (const std::string& name : program.dataset ? program.dataset->sizes_read : std::vector<std::string>()) {
        require_size(program, workload, name);
    }
    return workload;
}

} // namespace

std::vector<Workload> bind_workloads(const Program& program, std::span<const std::string> datasets,
                                     std::span<const std::string> size_overrides) {
    Bindings overrides;
    for (const std::string& text : size_overrides) {
        try {
            add_override(program, text, overrides);
        } catch (const InputError& error) {
            throw InputError("--size {}: {}", text, error.what());
        }
    }
    if (!program.dataset) {
        if (!datasets.empty()) {
            throw InputError("{}: it takes no dataset; drop --dataset, or {}", program.file.string(),
                             std::holds_alternative<CommandBody>(program.body) ? R"(put {dataset} in "run")"
                                                                               : R"(give a buffer "fill": "dataset")");
        }
        return {bind_sizes(program, {}, overrides)};
    }
    if (datasets.empty()) {
        const std::string& name = program.dataset->default_name;
        if (name.empty() && program.dataset->is_optional) {
            return {bind_sizes(program, {}, overrides)};
        }
        if (name.empty()) {
            throw InputError(
                R"({}: it needs a dataset; add --dataset NAME_OR_FILE, or a default such as "dataset": "day")",
                program.file.string());
        }
        return {bind_sizes(program, open_dataset(program, name, program.file.parent_path()), overrides)};
    }
    std::vector<Workload> workloads;
    for (const std::string& name : datasets) {
        Workload workload = open_dataset(program, name, {});
        if (std::ranges::count(workloads, workload.dataset_hash, &Workload::dataset_hash) == 0) {
            workloads.push_back(bind_sizes(program, std::move(workload), overrides));
        }
    }
    return workloads;
}

} // namespace paretune::program
