#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paretune::datasets {

enum class NumberType { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

/// An OpenCL C scalar or vector type.
struct ElementType {
    NumberType number = NumberType::f32;
    unsigned lanes = 1;

    /// "uchar", "float4" and so on.
    static std::optional<ElementType> parse(std::string_view name);
    static std::vector<std::string> scalar_names();
    std::string name() const;

    std::size_t number_bytes() const;
    /// Three lanes take the room of four.
    std::size_t stored_lanes() const { return lanes == 3 ? 4 : lanes; }
    std::size_t bytes() const { return number_bytes() * stored_lanes(); }
    bool is_float() const { return number >= NumberType::f16; }
    bool operator==(const ElementType&) const = default;
};

/// Calls `action` with a zero of the C++ type that stands for `type`.
decltype(auto) with_number_type(NumberType type, auto&& action) {
    switch (type) {
    case NumberType::i8:
        return action(std::int8_t{});
    case NumberType::u8:
        return action(std::uint8_t{});
    case NumberType::i16:
        return action(std::int16_t{});
    case NumberType::u16:
        return action(std::uint16_t{});
    case NumberType::i32:
        return action(std::int32_t{});
    case NumberType::u32:
        return action(std::uint32_t{});
    case NumberType::i64:
        return action(std::int64_t{});
    case NumberType::u64:
        return action(std::uint64_t{});
    case NumberType::f16:
        return action(_Float16{});
    case NumberType::f32:
        return action(float{});
    case NumberType::f64:
        break;
    }
    return action(double{});
}

} // namespace paretune::datasets
