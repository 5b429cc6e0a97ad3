#include "tuner/reproduce/description.hpp"

#include "support/files.hpp"
#include "tuner/program/document.hpp"

#include <algorithm>

namespace paretune::reproduce {
namespace {

using program::Node;

/// The first row names the columns.
std::vector<Bindings> read_table(const Node& table) {
    std::vector<Bindings> rows;
    const std::span<const Node> names = table.items().front().items();
    for (const Node& row : table.items().subspan(1)) {
        if (row.items().size() != names.size()) {
            row.fail("give a value for each of the {} columns", names.size());
        }
        Bindings& values = rows.emplace_back();
        for (std::size_t column = 0; column < names.size(); ++column) {
            values[names[column].text()] = row.items()[column].scalar();
        }
    }
    return rows;
}

void read_into(const std::string& name, Description& description) {
    const auto root = Node::parse_file(share_folder() / "meta" / "experiments" / (name + ".json"));
    root->allow_only({"title", "extends", "method", "plan", "published", "notes", "slips"});
    for (const Node& part : root->members()) {
        const std::string& key = part.key();
        if (key == "extends") {
            read_into(part.text(), description);
        } else if (key == "title" || key == "method") {
            (key == "title" ? description.title : description.method) = part.text();
        } else if (key == "notes" || key == "slips") {
            std::ranges::transform(
                part.items(), std::back_inserter(key == "notes" ? description.notes : description.slips), &Node::text);
        } else {
            for (const Node& member : part.members()) {
                if (key == "published") {
                    description.published[member.key()] = read_table(member);
                } else {
                    std::ranges::transform(member.one_or_more(), std::back_inserter(description.plan[member.key()]),
                                           &Node::scalar);
                }
            }
        }
    }
}

} // namespace

std::vector<std::string> Description::texts(const std::string& key) const {
    std::vector<std::string> all;
    std::ranges::transform(plan.at(key), std::back_inserter(all), [](const Scalar& value) { return to_text(value); });
    return all;
}

Description describe(std::string name) {
    const std::vector<std::string> names{"P1", "P2", "P3", "P4", "P5", "P6"};
    std::ranges::replace(name, 'p', 'P');
    if (std::ranges::count(names, name) == 0) {
        throw InputError("{}: there is no such experiment; give one of P1 to P6", name);
    }
    Description description{.name = name};
    read_into(name, description);
    return description;
}

} // namespace paretune::reproduce
