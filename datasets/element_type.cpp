#include "datasets/element_type.hpp"

#include <algorithm>
#include <array>

namespace paretune::datasets {
namespace {

/// In the order of NumberType.
constexpr std::array<std::string_view, 11> names = {"char", "uchar", "short", "ushort", "int",   "uint",
                                                    "long", "ulong", "half",  "float",  "double"};

} // namespace

std::optional<ElementType> ElementType::parse(std::string_view name) {
    const auto* const scalar = std::ranges::find(names, name.substr(0, name.find_first_of("0123456789")));
    if (scalar == names.end()) {
        return std::nullopt;
    }
    for (const unsigned lanes : {1, 2, 3, 4, 8, 16}) {
        const ElementType type{static_cast<NumberType>(scalar - names.begin()), lanes};
        if (type.name() == name) {
            return type;
        }
    }
    return std::nullopt;
}

std::vector<std::string> ElementType::scalar_names() {
    return {names.begin(), names.end()};
}

std::string ElementType::name() const {
    return std::string(names.at(static_cast<std::size_t>(number))) + (lanes == 1 ? "" : std::to_string(lanes));
}

std::size_t ElementType::number_bytes() const {
    return with_number_type(number, [](auto zero) { return sizeof zero; });
}

} // namespace paretune::datasets
