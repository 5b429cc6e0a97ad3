#pragma once

#include "tests/user/user.hpp"

#include <functional>

namespace paretune::testing {

/// A user who writes and tunes k.json, on PoCL behind driver/faulty_driver.cpp.
///
/// Its kernel is `k(global float* y, int p)`, on N = 64 items. The parameter P, from 0 to 3, arrives as `p`, so one
/// build serves all its values unless the source mentions P.
class Author : public User {
public:
    /// `body` sees `y`, `p` and the item's index `i`. `changes` are merged into the program file.
    explicit Author(std::string_view body = "y[i] = i;", std::string_view changes = "{}");

    void set_body(std::string_view body, std::string_view before = "") const;
    void change(std::string_view changes);

    /// `command k.json` with these options.
    Outcome attempt(const std::string& command, Words options = {}) const;
    /// The same with --json, requiring success.
    Json ask(const std::string& command, Words options = {}) const;
    /// An exhaustive campaign.
    Json sweep(Words options = {}) const;

    /// The stored results, in the order of their values of P.
    std::vector<Json> results(Words options = {}) const;
    /// Their statuses, such as "ok wrong ok".
    std::string statuses(Words options = {}) const;

    /// How often the driver has logged this line since `forget_log`.
    std::size_t logged(const std::string& line) const;
    void forget_log() const;

private:
    Json program_;
};

/// Whether `condition` comes true within a minute.
bool eventually(const std::function<bool()>& condition);

} // namespace paretune::testing
