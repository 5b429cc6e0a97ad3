#include "support/hash.hpp"
#include "support/suggest.hpp"
#include "tuner/program/file_keys.hpp"
#include "tuner/program/kernel_reader.hpp"
#include "tuner/program/values.hpp"

#include <algorithm>
#include <array>

namespace paretune::program {
namespace {

namespace fs = std::filesystem;
using datasets::ElementType;

constexpr std::size_t most_buffers = 1024;

std::shared_ptr<const datasets::Dataset> open_data(const Node& node, ElementType type, const fs::path& folder) {
    const fs::path file = folder / node.text();
    return node.blame([&] {
        auto data = std::make_shared<const datasets::Dataset>(datasets::Dataset::open_file(file));
        data->sizes(type);
        return data;
    });
}

void check_fits(const Node& node, const Scalar& value, ElementType type) {
    std::array<std::byte, sizeof(double)> number{};
    node.blame([&] { store_number(value, type.number, number.data()); });
}

/// Integers stay below 256, so that sums do not overflow and they can index a table of bytes.
Fill default_random(const Buffer& buffer) {
    const double high = buffer.type.is_float() ? 1 : buffer.type.number == datasets::NumberType::i8 ? 128 : 256;
    // By name and not by position, since the order of keys does not change a program.
    const std::uint64_t seed = std::stoull(content_hash(buffer.name).substr(0, 13), nullptr, 16);
    return {.kind = Fill::Kind::random, .seed = seed, .high = high};
}

Fill read_random(const Node& node, const Buffer& buffer) {
    const bool is_normal = node.key() == "normal";
    node.allow_only(is_normal ? file_keys::normal : file_keys::random);
    if (is_normal && !buffer.type.is_float()) {
        node.fail(R"(only a floating-point buffer can be drawn from the normal distribution; use "random")");
    }
    Fill fill = default_random(buffer);
    fill.kind = is_normal ? Fill::Kind::normal : fill.kind;
    if (const Node* seed = node.find("seed")) {
        if (!whole_number(seed->scalar())) {
            seed->fail("a seed is a whole number");
        }
        fill.seed = *whole_number(seed->scalar());
    }
    for (const auto& [key, bound] : {std::pair("low", &fill.low), std::pair("high", &fill.high)}) {
        if (const Node* stated = node.find(key)) {
            *bound = stated->number();
            // `high` itself is never drawn, so it may lie just past an integer type.
            check_fits(*stated, *bound - (bound == &fill.high && !buffer.type.is_float() ? 1 : 0), buffer.type);
        }
    }
    if (fill.low >= fill.high) {
        node.fail(R"("low" is {} and "high" is {}; numbers are drawn from low up to, but not including, high)",
                  fill.low, fill.high);
    }
    return fill;
}

/// No expression ends in a point and a word, such as ".npy".
bool names_file(const std::string& text, const fs::path& folder) {
    const std::string extension = fs::path(text).extension().string();
    const bool is_exponent =
        extension.size() > 2 && std::tolower(extension[1]) == 'e' && std::isdigit(extension[2]) != 0;
    std::error_code error;
    return (extension.size() > 1 && is_identifier(extension.substr(1)) && !is_exponent) ||
           (text.find('/') != std::string::npos && fs::is_regular_file(folder / text, error));
}

expression::Expression read_formula(const Node& node, Scope& scope, ElementType type) {
    if (node.is_text() && is_identifier(node.text()) && !scope.role_of(node.text())) {
        std::vector<std::string> choices = scope.names_of(Role::size);
        choices.insert(choices.begin(), {"random", "dataset", "i"});
        node.fail(R"(unknown fill "{}"; {} (a file can be given as {{"file": NAME}}))", node.text(),
                  suggest(node.text(), choices));
    }
    expression::Expression formula = scope.formula(node, {Role::index, Role::size});
    if (formula.variables().empty()) {
        check_fits(node, node.blame([&] { return formula.evaluate({}); }), type);
    }
    return formula;
}

void read_fill(const Node& node, Scope& scope, const fs::path& folder, Buffer& buffer) {
    const Node* file = node.is_text() && names_file(node.text(), folder) ? &node : nullptr;
    if (node.is_object()) {
        node.allow_only(file_keys::fill);
        if (node.members().size() != 1) {
            node.fail(R"(give either {{"file": NAME}} or {{"random": {{"low": 0, "high": 1, "seed": 1}}}})");
        }
        file = node.find("file");
    }
    if (file != nullptr) {
        buffer.fill.kind = Fill::Kind::data;
        buffer.fill_file = open_data(*file, buffer.type, folder);
    } else if (node.is_object()) {
        buffer.fill = read_random(node.members()[0], buffer);
    } else if (node.is_text() && node.text() == "random") {
        buffer.fill = default_random(buffer);
    } else if (node.is_text() && node.text() == "dataset") {
        buffer.fill.kind = Fill::Kind::data;
    } else {
        buffer.fill_formula = read_formula(node, scope, buffer.type);
        buffer.fill = {.kind = Fill::Kind::formula, .formula = buffer.fill_formula->text()};
    }
}

Buffer read_buffer(const Node& node, Scope& scope, const fs::path& folder, Tolerance for_floats) {
    node.allow_only(file_keys::buffer);
    const Node& type = node.require("type", R"("float")");
    Buffer buffer{.name = node.key(), .type = read_type(type, type.text())};
    if (const Node* count = node.find("count")) {
        buffer.count = scope.formula(*count, {Role::size, Role::parameter, Role::macro});
        if (buffer.count->variables().empty()) {
            count->blame([&] { return amount(*buffer.count, {}, "the count", 1); });
        }
    }
    if (const Node* fill = node.find("fill")) {
        read_fill(*fill, scope, folder, buffer);
    }
    if (const Node* dataset = node.find("dataset")) {
        buffer.dataset_replaces_fill = dataset->boolean();
        const bool has_own_fill =
            node.find("fill") != nullptr && (buffer.fill.kind != Fill::Kind::data || buffer.fill_file);
        if (buffer.dataset_replaces_fill && !has_own_fill) {
            dataset->fail(R"(this needs a "fill" to use when no dataset is given, such as "random")");
        }
    }
    if (const Node* output = node.find("output")) {
        buffer.output = output->boolean();
    }
    buffer.tolerance = read_tolerance(node, buffer.type.is_float() ? for_floats : Tolerance());
    if (const Node* total = node.find("total_error")) {
        if (total->number() < 0) {
            total->fail("a tolerance cannot be negative; 0 demands an exact match");
        }
        buffer.tolerance.total_error = total->number();
    }
    return buffer;
}

void read_expected(const Node& verify, Scope& scope, std::span<Buffer> buffers, const fs::path& folder) {
    const Node* const expected = verify.find("expected");
    if (expected == nullptr) {
        return;
    }
    if (verify.find("steps") != nullptr) {
        verify.fail(R"(both "steps" and "expected" say what is right; keep one)");
    }
    for (const Node& file : expected->members()) {
        Buffer& buffer = buffers[buffer_index(file, file.key(), buffers)];
        if (file.is_object()) {
            file.allow_only(file_keys::expected);
            buffer.expected_formula = read_formula(file.require("fill", R"("2 * i")"), scope, buffer.type);
        } else {
            buffer.expected_file = open_data(file, buffer.type, folder);
        }
        buffer.output = true;
    }
}

} // namespace

Tolerance read_tolerance(const Node& node, Tolerance tolerance) {
    for (const auto& [key, bound] : {std::pair("rtol", &tolerance.rtol), std::pair("atol", &tolerance.atol)}) {
        if (const Node* stated = node.find(key)) {
            if (stated->number() < 0) {
                stated->fail("a tolerance cannot be negative; 0 demands an exact match");
            }
            *bound = stated->number();
        }
    }
    return tolerance;
}

ElementType read_type(const Node& place, std::string_view name, std::vector<std::string> others) {
    if (const std::optional<ElementType> type = ElementType::parse(name)) {
        return *type;
    }
    std::ranges::move(ElementType::scalar_names(), std::back_inserter(others));
    place.fail("unknown type \"{}\"; {} (these are OpenCL's names; a vector adds 2, 3, 4, 8 or 16)", name,
               suggest(name, others));
}

std::size_t buffer_index(const Node& place, std::string_view name, std::span<const Buffer> buffers) {
    const auto buffer = std::ranges::find(buffers, name, &Buffer::name);
    if (buffer == buffers.end()) {
        std::vector<std::string> names;
        std::ranges::transform(buffers, std::back_inserter(names), &Buffer::name);
        place.fail("unknown buffer \"{}\"; {}", name, suggest(name, names));
    }
    return buffer - buffers.begin();
}

std::vector<Buffer> read_buffers(const Node& root, Scope& scope, const fs::path& folder) {
    const Node* const verify = root.find("verify");
    if (verify != nullptr) {
        verify->allow_only(file_keys::verify);
    }
    const Tolerance for_floats = verify == nullptr ? Tolerance() : read_tolerance(*verify, {});
    const Node& all = *root.find("buffers");
    if (all.members().size() > most_buffers) {
        all.fail("a program has at most {} buffers; remove some", most_buffers);
    }
    std::vector<Buffer> buffers;
    for (const Node& node : all.members()) {
        buffers.push_back(read_buffer(node, scope, folder, for_floats));
    }
    if (verify != nullptr) {
        read_expected(*verify, scope, buffers, folder);
    }
    for (const Buffer& buffer : buffers) {
        if (buffer.fill.kind != Fill::Kind::data && !buffer.expected_file) {
            all.find(buffer.name)->require("count", "1024");
        }
    }
    return buffers;
}

} // namespace paretune::program
