#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace paretune::reduce {

using Sizes = std::map<std::string, std::size_t, std::less<>>;
using Macros = std::map<std::string, std::string, std::less<>>;
/// Variables by name, each with its last axis varying fastest.
using Values = std::map<std::string, std::vector<double>, std::less<>>;

/// Outputs are laid out in this order.
enum class Role { input, sum, min, max };

/// What one call of the function is given. In the order of prelude.cl.
enum class Form { row, batch, group };

struct Variable {
    Role role = Role::sum;
    std::string name;
    std::vector<std::size_t> shape;

    std::size_t count() const;
};

/// A reduction function in OpenCL C, with the variable list that its `#pragma reduce` lines give.
class Function {
public:
    static constexpr std::size_t most_entries = 1 << 23;

    /// For rows of `width` numbers. `sizes` replace the file's own. Throws InputError.
    Function(const std::filesystem::path& file, std::size_t width, const Sizes& sizes = {});

    const std::string& name() const { return name_; }
    Form form() const { return form_; }
    const std::vector<Variable>& variables() const { return variables_; }
    /// The floats of all the variables whose role is `first` to `last`.
    std::size_t entries(Role first, Role last) const;
    std::size_t output_entries() const { return entries(Role::sum, Role::max); }

    /// The function with its kernels around it. With `for_cpu` that is C++.
    std::string source(const Macros& macros, bool for_cpu) const;

    /// The inputs as the kernels read them.
    std::vector<float> pack(const Values& inputs) const;
    /// Splits all the outputs' entries by variable.
    Values unpack(const std::vector<double>& outputs) const;

private:
    void declare(const std::vector<std::string>& words, const Sizes& given);
    void check_name(const std::string& name) const;

    std::string name_;
    std::string text_;
    Form form_ = Form::row;
    Sizes sizes_;
    std::vector<Variable> variables_;
};

bool is_identifier(std::string_view word);

/// Throws InputError, naming `what`, unless it is a whole number from 1 to `most`.
std::size_t positive_number(std::string_view text, std::size_t most, std::string_view what);

} // namespace paretune::reduce
