#pragma once

#include "support/error.hpp"

#include <string_view>
#include <vector>

// Each target gives its input to a parser, which may refuse it but must not fail in any other way.

namespace paretune::fuzz {

void try_expression(std::string_view text);
void try_program(std::string_view files);
void try_dataset(std::string_view bytes);
void try_results(std::string_view files);
void try_stream(std::string_view bytes);
void try_requests(std::string_view requests);

/// One input can hold several files or requests, which seeds.py joins.
std::vector<std::string_view> parts_of(std::string_view input);

template <typename Refusal = InputError>
void may_refuse(const auto& action) {
    try {
        action();
    } catch (const Refusal&) {
        return;
    }
}

} // namespace paretune::fuzz
