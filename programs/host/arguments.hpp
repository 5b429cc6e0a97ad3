#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace paretune::host {

/// A program's or subcommand's options. A name without a dash is positional. Each target must outlive `parse`, and
/// what it holds beforehand is the default.
class Arguments {
public:
    Arguments(std::shared_ptr<CLI::App> app, std::vector<std::string> words);

    void text(const std::string& name, std::string& into, const std::string& help);
    /// Repeated, or positional and taking all that is left.
    void texts(const std::string& name, std::vector<std::string>& into, const std::string& help);
    void flag(const std::string& name, bool& into, const std::string& help);
    /// For int, std::size_t and double. The bounds are included.
    template <typename T>
    void number(const std::string& name, T& into, double low, double high, const std::string& help);
    /// Separated by commas. A `count` of 0 allows any number of them.
    void numbers(const std::string& name, std::vector<double>& into, std::size_t count, const std::string& help);
    void choice(const std::string& name, int& into, const std::vector<int>& values, const std::string& help);
    void choice(const std::string& name, std::string& into, const std::vector<std::string>& values,
                const std::string& help);

    /// Makes an option that was already added compulsory.
    void require(const std::string& name);
    /// The heading in --help of the options that follow.
    void section(const std::string& title);
    /// Once there is a subcommand, the user must name one.
    Arguments& command(const std::string& name, const std::string& description);

    /// Fills the targets, and returns the arguments that start with -cl-, which are for the OpenCL compiler. After
    /// --help or a mistake it leaves the program through `run_program`. Call it on the program, not a subcommand.
    std::vector<std::string> parse();

    /// Whether the user named this subcommand.
    bool chosen() const;
    bool given(const std::string& name) const;

private:
    std::shared_ptr<CLI::App> app_;
    std::vector<std::string> words_;
    std::list<Arguments> commands_;
};

/// The whole of a main(). `body` adds its options, parses them and works. An InputError is printed and gives the exit
/// status 2, and any other exception gives 1.
int run_program(const char* name, const char* description, int argc, char** argv,
                const std::function<void(Arguments&)>& body);

} // namespace paretune::host
