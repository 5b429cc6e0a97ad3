#pragma once

#include "tuner/program/command_body.hpp"

#include <memory>

namespace paretune::measure {

/// What a run printed, or one file that it wrote.
struct CommandOutput {
    std::string name;
    /// Absent for text.
    std::optional<datasets::ElementType> type;
    program::Tolerance tolerance;
    std::string digest;
    /// Null if it was too long to keep; then only equal digests match.
    std::shared_ptr<const std::string> content;

    bool is_empty() const { return content && content->find_first_not_of(" \t\r\n") == std::string::npos; }
};

/// `earlier` is the digest of what came before `text`, if anything did.
CommandOutput printed_output(const program::CommandBody& body, std::string text, const std::string& earlier);

/// `file` must exist.
CommandOutput file_output(const program::OutputFile& stated, std::string name, const std::filesystem::path& file);

/// The first difference that counts, or nothing.
std::optional<std::string> find_mismatch(const CommandOutput& expected, const CommandOutput& actual);

} // namespace paretune::measure
