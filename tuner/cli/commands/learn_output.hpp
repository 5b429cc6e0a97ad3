#pragma once

#include "tuner/learn/lesson.hpp"
#include "tuner/learn/pose.hpp"

namespace paretune::cli {

/// What was learned on one device.
struct Finding {
    const learn::Case* source = nullptr;
    learn::Lesson lesson;
    /// On other results, each with their name.
    std::vector<std::pair<std::string, learn::Score>> tests;
    /// Points worth measuring.
    std::vector<Bindings> suggested;
};

/// All that `learn` has to tell.
struct Account {
    std::string name;
    learn::Settings settings;
    std::vector<Finding> findings;
    /// The points that --active added.
    std::vector<Bindings> measured;
    std::vector<std::string> warnings;
    bool lists_points = false;
};

std::string account_text(const Account& account);
std::string account_json(const Account& account);
std::string account_page(const Account& account);

} // namespace paretune::cli
