#pragma once

#include "tuner/learn/problem.hpp"
#include "tuner/learn/rules.hpp"

namespace paretune::learn {

/// What the user wants decided, and from what. All are names of columns.
struct Question {
    /// Parameters, `device`, or two or more measurements that each are one choice's cost. By default, the parameters.
    std::vector<std::string> chosen;
    /// Parameters that are given at run time, and measurements that are known by then.
    std::vector<std::string> features;
    std::vector<std::string> ignored;
    std::string metric = "time";
    bool maximize = false;

    bool names(const std::string& column) const;
};

struct Column {
    enum class Role {
        given,
        parameter,
        /// Tells points apart, and is a feature only where nothing else does.
        label,
        measurement
    };
    std::string name;
    Role role = Role::given;
    /// For each row a number, or an index into `levels` if there are any. NaN where it is empty.
    std::vector<double> values;
    std::vector<Scalar> levels;

    bool is_text() const;
    Scalar at(std::size_t row) const;
    double number_at(std::size_t row) const;
};

/// Measurements in one table, wherever they came from.
struct Sheet {
    enum class State : std::uint8_t {
        ok,
        /// Confirmed as the best for its inputs, whatever a quick look at another showed.
        winner,
        /// Stopped before it finished.
        slow,
        /// It gave a wrong output, or failed in another way.
        wrong,
        failed
    };
    /// For messages.
    std::string name;
    std::vector<Column> columns;
    /// The column, if there is such, that names where each measurement was made.
    std::string device_column = "device";
    /// One for each row.
    std::vector<State> states;
    Rules rules;
    /// Empty if there is none.
    Bindings default_config;
    /// Columns that were taken for measurements only because of where they stand.
    std::vector<std::string> passed_over;
    /// Parameters whose values are compiler options.
    std::vector<std::string> flags;
};

} // namespace paretune::learn
