#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace paretune::program {

/// Asks an installed compiler with GCC's command line what it is and what it accepts. Throws InputError.
class Compiler {
public:
    /// `command` starts in `folder`, as the build will.
    Compiler(std::vector<std::string> command, std::filesystem::path folder);

    bool defines(const std::string& macro) const;

    /// Those of `forms`, each one or more options, with which it builds a program without a warning. All go into one
    /// call, and only a refusal leads to more.
    std::vector<std::string> accepted(std::vector<std::string> forms) const;

private:
    struct Reply {
        bool succeeded = false;
        std::string output;
    };

    Reply call(const std::vector<std::string>& arguments) const;
    Reply build_with(const std::vector<std::string>& forms) const;
    std::vector<std::string> sift(std::vector<std::string> forms, Reply reply) const;

    std::vector<std::string> command_;
    std::filesystem::path folder_;
    std::string macros_;
};

} // namespace paretune::program
