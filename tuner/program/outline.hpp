#pragma once

#include "datasets/element_type.hpp"
#include "tuner/program/c_tokens.hpp"

#include <map>
#include <set>

namespace paretune::program {

struct KernelParameter {
    /// `opaque` is an image, a sampler or a pipe; `unknown` is whatever a macro or a typedef hides.
    enum class Kind { buffer, local, value, opaque, unknown };
    Kind kind = Kind::unknown;
    std::string_view name;
    /// Of the value, or of what the pointer points to, if it is a built-in type under whatever name.
    std::optional<datasets::ElementType> type;
    /// The kernel cannot write through this pointer.
    bool is_const = false;
    /// As written, for messages.
    std::string declaration;
};

struct Signature {
    std::string_view name;
    std::vector<KernelParameter> parameters;
    /// False if a macro or an #if could change the list of parameters.
    bool reliable = true;
    /// From its `kernel` keyword to the next one.
    std::span<const Token> tokens;
};

using Names = std::set<std::string_view>;
/// For each name, what it stands for in each of its definitions.
using Definitions = std::map<std::string_view, std::vector<std::span<const Token>>>;

/// What can be told of a source without running the preprocessor. It holds views into the source's text.
class Outline {
public:
    /// `outside_macros` may be defined by the build, to anything.
    Outline(std::string_view source, const Names& outside_macros);

    const std::vector<Token>& tokens() const { return tokens_; }
    /// Every definition, under any #if.
    const std::vector<Signature>& kernels() const { return kernels_; }
    /// False only if no macro could produce a kernel of this name.
    bool may_hide_kernel(std::string_view name) const;
    /// The names that it declares, assigns to or calls.
    const Names& own_names() const { return own_names_; }
    const Definitions& macros() const { return macros_; }
    /// The macros that it defines outside any #if.
    const Names& fixed_macros() const { return fixed_macros_; }

private:
    std::vector<Token> tokens_;
    std::vector<Signature> kernels_;
    Names own_names_;
    Definitions macros_;
    Names fixed_macros_;
    bool kernel_in_macro_ = false;
    bool kernel_named_by_macro_ = false;
};

} // namespace paretune::program
