#pragma once

#include "datasets/mapped_file.hpp"
#include "datasets/npy.hpp"

#include <span>

namespace paretune::datasets {

struct TableChoice {
    /// Headings, numbers from 1, or ranges such as "2-5". Without any, all the columns of numbers.
    std::vector<std::string> columns;
    /// The last line of a CSV file before its data, or 0 if there is none. Negative leaves it to be found.
    int heading = -1;
};

/// Rows of numbers in a file of any size.
class Table {
public:
    static constexpr std::size_t most_columns = 16384;

    /// A .npy array, whose first axis counts the rows, or a CSV file. Throws InputError.
    static Table open(const std::filesystem::path& file, const TableChoice& choice = {});

    /// Over a spool that holds rows of `width` numbers.
    Table(std::string name, Spool& spool, NumberType number, std::size_t width);

    const std::string& name() const { return name_; }
    std::size_t rows() const { return rows_; }
    std::size_t width() const { return offsets_.size(); }

    /// Fills `into` with whole rows, from `first` on.
    void read(std::size_t first, std::span<double> into) const;
    /// All the rows, if the file holds them as floats that need no conversion.
    const float* floats() const;

    void load() const { file_.load(); }
    /// Gives back the memory that reading these rows took.
    void forget(std::size_t first, std::size_t count) const;

    /// What was left out or assumed, for the user to hear.
    std::vector<std::string> notes;

private:
    Table(std::string name, MappedFile file, const TableChoice& choice);
    void lay_out(std::span<const std::size_t> columns, std::size_t stored_width);

    std::string name_;
    MappedFile file_;
    NpyArray array_;
    std::size_t rows_ = 0;
    /// In bytes: from one row to the next, and from a row's start to each of its columns.
    std::size_t stride_ = 0;
    std::vector<std::size_t> offsets_;
};

/// The places, from 0, of the columns that `wanted` names among `width` columns. Throws InputError.
std::vector<std::size_t> find_columns(std::span<const std::string> wanted, std::span<const std::string> headings,
                                      std::size_t width);

} // namespace paretune::datasets
