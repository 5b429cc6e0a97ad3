#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/cli/command_line.hpp"
#include "tuner/learn/lesson.hpp"
#include "tuner/learn/pose.hpp"

// What `learn` and `export --format header` share, so that both come to the same selector.

namespace paretune::cli {

struct SelectorOptions {
    learn::Question question;
    std::optional<std::size_t> depth;
    std::optional<std::size_t> numbers;
    std::string model;
    std::string held_out_by;

    void declare(Command& command);
    /// Throws InputError.
    learn::Settings settings() const;
};

/// The results that the options ask about, posed as one case for each device.
struct Evidence {
    /// The program's or the file's.
    std::string name;
    /// Absent for a plain table.
    std::optional<campaign::Subject> subject;
    std::vector<repo::History> histories;
    /// Features of the datasets' contents, by hash.
    std::map<std::string, Metrics> described;
    learn::Rules rules;
    std::vector<learn::Case> cases;
    /// A table's columns that may have been meant as features.
    std::vector<std::string> passed_over;
    /// If there is no case.
    std::string why_empty;
};

/// Only reads. Throws InputError.
Evidence gather_evidence(const Options& options, const SelectorOptions& selector);

/// What was left out, with the remedy.
std::vector<std::string> omissions(const Evidence& evidence);

/// What --dataset would have to say to give each dataset that can be found here, by hash. The default one is "".
std::map<std::string, std::string> dataset_sources(const Evidence& evidence, const Options& options);

} // namespace paretune::cli
