#include "tuner/learn/c_inputs.hpp"

#include "tuner/learn/c_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace paretune::learn {

CInputs::CInputs(std::span<const Feature> features) {
    Identifiers identifiers;
    for (const Feature& feature : features) {
        if (std::ranges::count(fields_, feature.name, &Field::name) == 0) {
            fields_.push_back({feature.name, identifiers.of(feature.name), feature.level.has_value()});
        }
    }
}

std::optional<std::string> CInputs::number(const std::string& name) const {
    const auto field = std::ranges::find(fields_, name, &Field::name);
    return field == fields_.end() || field->is_text ? std::nullopt : std::optional("in->" + field->identifier);
}

std::string CInputs::feature(const Feature& feature) const {
    return feature.level ? fmt::format("({} ? 1.0 : 0.0)", test(feature.name, *feature.level)) : *number(feature.name);
}

std::string CInputs::test(const std::string& name, const Scalar& value) const {
    const Field& field = *std::ranges::find(fields_, name, &Field::name);
    return field.is_text ? fmt::format("$is(in->{}, {})", field.identifier, c_string(to_text(value)))
                         : fmt::format("in->{} == {}", field.identifier, c_double(*to_number(value)));
}

std::string CInputs::declaration(std::string_view readers) const {
    std::string code = "/* What is known at run time. */\ntypedef struct {\n";
    for (const Field& field : fields_) {
        const bool is_read = std::ranges::any_of(std::string_view(" ),;"), [&](char end) {
            return readers.find("in->" + field.identifier + end) != std::string_view::npos;
        });
        code += fmt::format("    {} {};{}\n", field.is_text ? "const char*" : "double", field.identifier,
                            is_read ? "" : " /* not read */");
    }
    return code + (fields_.empty() ? "    int nothing;\n" : "") + "} $inputs;\n\n";
}

} // namespace paretune::learn
