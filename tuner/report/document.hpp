#pragma once

#include <optional>
#include <string>
#include <vector>

// Composes one self-contained HTML page. Every string is shown as plain text.

namespace paretune::report {

struct Axis {
    std::string label;
    bool log = false;
    /// If given, a position is an index into these names.
    std::vector<std::string> categories;
};

struct Range {
    double low = 0;
    double high = 0;
};

struct Point {
    double x = 0;
    double y = 0;
    /// Shown when the pointer rests on it.
    std::string label;
    /// Variation bars.
    std::optional<Range> x_range;
    std::optional<Range> y_range;
};

struct Series {
    /// `front` joins the points in steps, `dashed` suits published figures, and `marked` draws large diamonds with
    /// their labels beside them. `bars` needs categories on the x axis.
    enum class Style { dots, line, dashed, front, marked, bars };
    std::string name;
    Style style = Style::dots;
    std::vector<Point> points;
};

/// A dashed line across a plot, at this value of an axis.
struct Threshold {
    enum class On { x, y };
    On axis = On::y;
    double at = 0;
    std::string label;
};

struct Plot {
    std::string title;
    std::string caption;
    Axis x;
    Axis y;
    std::vector<Series> series;
    std::vector<Threshold> thresholds;
};

struct HeatMap {
    std::string title;
    std::string caption;
    /// Both need categories.
    Axis x;
    Axis y;
    /// What the colour stands for, and whether its scale is logarithmic.
    Axis value;
    /// By category of y, then of x. Nothing leaves the cell empty.
    std::vector<std::vector<std::optional<double>>> cells;
    /// If given, cells below and above it get opposite colours: 1 for a ratio. Otherwise the lowest is the strongest.
    std::optional<double> centre;
};

/// Sortable. Columns of numbers are set to the right.
struct Table {
    std::string caption;
    std::vector<std::string> headings;
    std::vector<std::vector<std::string>> rows;
    /// Row and column of each cell that should catch the eye, such as one that differs from the published figure.
    std::vector<std::pair<std::size_t, std::size_t>> marked;
};

/// A question with its branches, or a leaf. Leaves with the same text get the same colour.
struct Tree {
    std::string text;
    /// A smaller second line, such as "120 points, 3 wrong".
    std::string note;
    /// The label of the edge that leads here, such as "yes".
    std::string answer;
    std::vector<Tree> branches;
};

class Document {
public:
    Document(std::string title, std::string subtitle);

    /// The conclusion, in a large card: one sentence, and some lines in support.
    void verdict(const std::string& headline, const std::vector<std::string>& lines);
    /// Starts a section, and lists it in the page's contents.
    void heading(const std::string& text);
    void paragraph(const std::string& text);
    /// In a fixed-width font, with a button that copies it.
    void code(const std::string& text);
    void table(const Table& table);
    void plot(const Plot& plot);
    void heat_map(const HeatMap& map);
    void tree(const std::string& title, const Tree& root);

    std::string html() const;

private:
    std::string title_;
    std::string subtitle_;
    /// As JSON.
    std::vector<std::string> blocks_;
};

} // namespace paretune::report
