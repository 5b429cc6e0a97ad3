#pragma once

#include "tuner/learn/lesson.hpp"
#include "tuner/report/document.hpp"

// A lesson in words, tables and figures.

namespace paretune::learn {

/// As --model spells it: "fixed", "tree", "ratio-tree" or "power-law".
std::string_view name_of(Family family);

/// "ratio tree, depth 2".
std::string rung_name(const Rung& rung);

/// A share as "1.23%".
std::string percent(double share, int decimals = 2);

/// A power law between two choices is a tree of one question. Between more, it is a leaf for each with its formula.
report::Tree tree_figure(const Problem& problem, const Selector& selector);

/// The same as indented lines.
std::string selector_text(const Problem& problem, const Selector& selector);

/// The names of the inputs that vary and are not ignored.
std::vector<std::string> feature_names(const Problem& problem);

/// The trade between size and quality: each rung that differs from the one before, with its held-out scores.
report::Table ladder_table(const Lesson& lesson);

/// "10-fold cross-validation, 5 times over".
std::string validation_text(const Lesson& lesson, const Settings& settings);

/// The selector drawn, the trade as a plot and a table, and the points by their winners.
void add_lesson(report::Document& page, const Problem& problem, const Lesson& lesson);

} // namespace paretune::learn
