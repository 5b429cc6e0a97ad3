#include "tuner/report/document.hpp"

#include "repo/web/json_text.hpp"
#include "tuner/report/page.hpp"

#include <array>

namespace paretune::report {
namespace {

using web::json_list;
using web::json_number;
using web::json_object;
using web::json_of;
using web::json_texts;

std::string optional_json(const std::optional<double>& value) {
    return value ? json_number(*value) : "null";
}

std::string axis_json(const Axis& axis) {
    return json_object({{"label", json_of(axis.label)},
                        {"log", web::json_boolean(axis.log)},
                        {"categories", axis.categories.empty() ? "null" : json_texts(axis.categories)}});
}

std::string point_json(const Point& point) {
    const auto range = [](const std::optional<Range>& one) {
        return one ? json_list(std::array{one->low, one->high}, json_number) : "null";
    };
    return json_object({{"x", json_number(point.x)},
                        {"y", json_number(point.y)},
                        {"label", json_of(point.label)},
                        {"xRange", range(point.x_range)},
                        {"yRange", range(point.y_range)}});
}

std::string series_json(const Series& series) {
    constexpr std::array<std::string_view, 6> styles{"dots", "line", "dashed", "front", "marked", "bars"};
    return json_object({{"name", json_of(series.name)},
                        {"style", json_of(styles.at(static_cast<std::size_t>(series.style)))},
                        {"points", json_list(series.points, point_json)}});
}

std::string threshold_json(const Threshold& threshold) {
    return json_object({{"axis", threshold.axis == Threshold::On::x ? R"("x")" : R"("y")"},
                        {"at", json_number(threshold.at)},
                        {"label", json_of(threshold.label)}});
}

std::string tree_json(const Tree& tree) {
    return json_object({{"text", json_of(tree.text)},
                        {"note", json_of(tree.note)},
                        {"answer", json_of(tree.answer)},
                        {"branches", json_list(tree.branches, tree_json)}});
}

} // namespace

Document::Document(std::string title, std::string subtitle)
    : title_(std::move(title)), subtitle_(std::move(subtitle)) {}

void Document::verdict(const std::string& headline, const std::vector<std::string>& lines) {
    blocks_.push_back(
        json_object({{"kind", R"("verdict")"}, {"headline", json_of(headline)}, {"lines", json_texts(lines)}}));
}

void Document::heading(const std::string& text) {
    blocks_.push_back(json_object({{"kind", R"("heading")"}, {"text", json_of(text)}}));
}

void Document::paragraph(const std::string& text) {
    blocks_.push_back(json_object({{"kind", R"("paragraph")"}, {"text", json_of(text)}}));
}

void Document::code(const std::string& text) {
    blocks_.push_back(json_object({{"kind", R"("code")"}, {"text", json_of(text)}}));
}

void Document::table(const Table& table) {
    const auto place = [](const auto& cell) { return fmt::format("[{},{}]", cell.first, cell.second); };
    blocks_.push_back(json_object({{"kind", R"("table")"},
                                   {"caption", json_of(table.caption)},
                                   {"headings", json_texts(table.headings)},
                                   {"rows", json_list(table.rows, [](const auto& row) { return json_texts(row); })},
                                   {"marked", json_list(table.marked, place)}}));
}

void Document::plot(const Plot& plot) {
    blocks_.push_back(json_object({{"kind", R"("plot")"},
                                   {"title", json_of(plot.title)},
                                   {"caption", json_of(plot.caption)},
                                   {"x", axis_json(plot.x)},
                                   {"y", axis_json(plot.y)},
                                   {"series", json_list(plot.series, series_json)},
                                   {"thresholds", json_list(plot.thresholds, threshold_json)}}));
}

void Document::heat_map(const HeatMap& map) {
    const auto row_json = [](const auto& row) { return json_list(row, optional_json); };
    blocks_.push_back(json_object({{"kind", R"("heatMap")"},
                                   {"title", json_of(map.title)},
                                   {"caption", json_of(map.caption)},
                                   {"x", axis_json(map.x)},
                                   {"y", axis_json(map.y)},
                                   {"value", axis_json(map.value)},
                                   {"cells", json_list(map.cells, row_json)},
                                   {"centre", optional_json(map.centre)}}));
}

void Document::tree(const std::string& title, const Tree& root) {
    blocks_.push_back(json_object({{"kind", R"("tree")"}, {"title", json_of(title)}, {"root", tree_json(root)}}));
}

std::string Document::html() const {
    return self_contained_page(title_, "showDocument",
                               json_object({{"title", json_of(title_)},
                                            {"subtitle", json_of(subtitle_)},
                                            {"blocks", json_list(blocks_, std::identity())}}));
}

} // namespace paretune::report
