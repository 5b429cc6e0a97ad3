#include "programs/host/arguments.hpp"

#include "support/error.hpp"

#include <CLI/CLI.hpp>

#include <cstdlib>

namespace paretune::host {

namespace {

/// CLI11 has printed the help or the mistake.
struct Finished {
    int status;
};

/// Unlike CLI::Range, this refuses "nan".
CLI::Validator between(double low, double high) {
    const std::string range = fmt::format("{} to {}", low, high);
    return {[=](const std::string& text) {
                const double value = std::strtod(text.c_str(), nullptr);
                return value >= low && value <= high ? "" : fmt::format("{} is not from {}", text, range);
            },
            range};
}

} // namespace

Arguments::Arguments(std::shared_ptr<CLI::App> app, std::vector<std::string> words)
    : app_(std::move(app)), words_(std::move(words)) {}

void Arguments::text(const std::string& name, std::string& into, const std::string& help) {
    app_->add_option(name, into, help)->capture_default_str();
}

void Arguments::texts(const std::string& name, std::vector<std::string>& into, const std::string& help) {
    app_->add_option(name, into, help)->allow_extra_args(!name.starts_with('-'));
}

void Arguments::flag(const std::string& name, bool& into, const std::string& help) {
    app_->add_flag(name, into, help);
}

template <typename T>
void Arguments::number(const std::string& name, T& into, double low, double high, const std::string& help) {
    CLI::Option* option = app_->add_option(name, into, help)->check(between(low, high));
    // A default out of bounds stands for "none".
    if (static_cast<double>(into) >= low && static_cast<double>(into) <= high) {
        option->capture_default_str();
    }
}

template void Arguments::number(const std::string&, int&, double, double, const std::string&);
template void Arguments::number(const std::string&, std::size_t&, double, double, const std::string&);
template void Arguments::number(const std::string&, double&, double, double, const std::string&);

void Arguments::numbers(const std::string& name, std::vector<double>& into, std::size_t count,
                        const std::string& help) {
    const auto keep = [&into, name, count](const std::vector<double>& values) {
        if (count != 0 && values.size() != count) {
            throw InputError("{} takes {} numbers separated by commas, not {}", name, count, values.size());
        }
        into = values;
    };
    app_->add_option_function<std::vector<double>>(name, keep, help)->delimiter(',')->allow_extra_args(false);
}

void Arguments::choice(const std::string& name, int& into, const std::vector<int>& values, const std::string& help) {
    app_->add_option(name, into, help)->check(CLI::IsMember(values))->capture_default_str();
}

void Arguments::choice(const std::string& name, std::string& into, const std::vector<std::string>& values,
                       const std::string& help) {
    app_->add_option(name, into, help)->check(CLI::IsMember(values))->capture_default_str();
}

void Arguments::require(const std::string& name) {
    app_->get_option(name)->required();
}

void Arguments::section(const std::string& title) {
    app_->option_defaults()->group(title);
}

Arguments& Arguments::command(const std::string& name, const std::string& description) {
    const auto app = std::make_shared<CLI::App>(description, name);
    app_->add_subcommand(app);
    app_->require_subcommand(1);
    return commands_.emplace_back(app, std::vector<std::string>());
}

std::vector<std::string> Arguments::parse() {
    // CLI11 takes the arguments last first, and would read -cl-mad-enable as -c.
    std::vector<std::string> build_flags;
    std::vector<std::string> rest;
    for (const std::string& word : words_) {
        if (word.starts_with("-cl-")) {
            build_flags.push_back(word);
        } else {
            rest.insert(rest.begin(), word);
        }
    }
    try {
        app_->parse(rest);
    } catch (const CLI::ParseError& error) {
        throw Finished{app_->exit(error) == 0 ? 0 : 2};
    }
    return build_flags;
}

bool Arguments::chosen() const {
    return app_->parsed();
}

bool Arguments::given(const std::string& name) const {
    return app_->count(name) > 0;
}

int run_program(const char* name, const char* description, int argc, char** argv,
                const std::function<void(Arguments&)>& body) {
    try {
        const auto app = std::make_shared<CLI::App>(description, name);
        app->footer("Arguments that start with -cl- go to the OpenCL compiler. PARETUNE_DEVICE chooses the device.");
        Arguments arguments(app, {argv + 1, argv + argc});
        body(arguments);
        return 0;
    } catch (const Finished& finished) {
        return finished.status;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}: {}\n", name, error.what());
        return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
    }
}

} // namespace paretune::host
