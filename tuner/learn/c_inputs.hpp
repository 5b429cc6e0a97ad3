#pragma once

#include "tuner/learn/problem.hpp"

namespace paretune::learn {

/// The header's structure of inputs, which its functions call `in`.
class CInputs {
public:
    explicit CInputs(std::span<const Feature> features);

    /// Such as "in->width". Nothing unless that input is a number.
    std::optional<std::string> number(const std::string& name) const;
    std::string feature(const Feature& feature) const;
    /// Whether the input has this value.
    std::string test(const std::string& name, const Scalar& value) const;

    /// The structure, with a note on each field that `readers` does not read.
    std::string declaration(std::string_view readers) const;

private:
    struct Field {
        std::string name;
        std::string identifier;
        bool is_text = false;
    };
    std::vector<Field> fields_;
};

} // namespace paretune::learn
