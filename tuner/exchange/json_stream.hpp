#pragma once

#include "support/scalar.hpp"

#include <functional>
#include <span>
#include <string_view>
#include <vector>

// Result files are a short head and one long list. This reads them an entry at a time, and takes what Python writes
// (NaN, Infinity) and what people add (a byte-order mark, comments, a last comma).

namespace paretune::exchange {

/// A JSON value. Asking for what is not there gives null or nothing, since files leave out whatever they like.
struct Value {
    enum class Kind { null, scalar, list, object };
    Kind kind = Kind::null;
    /// Its name in the object that holds it.
    std::string key;
    Scalar scalar;
    std::vector<Value> children;

    bool is_null() const { return kind == Kind::null; }
    bool is_object() const { return kind == Kind::object; }
    const Value& operator[](std::string_view name) const;
    /// Nothing for anything but a number.
    std::optional<double> number() const;
    /// Empty for anything but a string.
    std::string_view text() const;
    /// A list's items, or the value alone, or nothing for null.
    std::span<const Value> one_or_more() const;
    /// What is no scalar becomes text, as Python prints a tuple or None.
    Scalar as_scalar() const;
};

/// Fills the buffer, or less of it at the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;

ByteSource bytes_of(std::string_view text);

/// The entry is valid only during the call. An InputError from it gets the file and the line put in front.
using EntryReader = std::function<void(const Value& entry)>;

/// Called when a list or object opens at the top level, or when the whole file is a list, whose key is then empty.
/// `head` holds the members before it. Given a reader, its entries go there and it stays empty in the head.
using ListChooser = std::function<EntryReader(const Value& head, std::string_view key)>;

struct Scan {
    Value head;
    /// Whether the file ended inside the chosen list or just after it, and whether that was within an entry.
    bool is_cut = false;
    bool lost_entry = false;
};

/// Throws InputError, which starts with `name`.
Scan scan_json(const std::string& name, const ByteSource& source, const ListChooser& choose = {});

} // namespace paretune::exchange
