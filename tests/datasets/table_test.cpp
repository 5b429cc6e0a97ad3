#include "datasets/table.hpp"
#include "tests/datasets/bytes.hpp"
#include "tests/harness/fixtures.hpp"

#include <rapidcheck.h>

using namespace paretune;
using namespace paretune::datasets;
using namespace paretune::testing;

namespace {

using Numbers = std::vector<double>;

Table table_of(std::string_view bytes, const TableChoice& choice = {}) {
    return Table::open(Folder().write("data", bytes), choice);
}

Numbers numbers_of(std::string_view bytes, const TableChoice& choice = {}) {
    const Table table = table_of(bytes, choice);
    Numbers numbers(table.rows() * table.width());
    table.read(0, numbers);
    return numbers;
}

} // namespace

TEST_CASE("a CSV file gives the same table however it was saved") {
    for (const std::string text : {
             "1.5,2\n-3,4.25\n5,600\n",
             "\xEF\xBB\xBFx,y\r\n1.5,2\r\n-3,4.25\r\n5,6e2",
             "sep=;\nx;y\n1,5;2\n-3;4,25\n5;600\n",
             "x\ty\n1,5\t2\n-3\t4,25\n5\t600\n",
             "# made by savetxt\n  1.5   2\n -3 4.25\n+5 600\n",
             "2024 survey\nExported,2024\n\nx,y\ncm,kg\n1.5,2\n,\n-3,4.25\nx,y\n\"5\",\" 600 \"\n",
             "name,x,y\n\"a; b; c\",1.5,2\nB2,-3,4.25\n#1,5,600\n",
             ",x,y\n0,1.5,2\n1,-3,4.25\n2,5,600\n",
             ",0,1\n0,1.5,2\n1,-3,4.25\n2,5,600\n",
             "0,1\n1.5,2.0\n-3,4.25\n5,600\n",
         }) {
        CAPTURE(text);
        CHECK(numbers_of(text) == Numbers{1.5, 2, -3, 4.25, 5, 600});
        CHECK(table_of(text).width() == 2);
    }
    for (const char* text :
         {"x,y\n\"1,234.5\",\u22122\n\"-1,000,000\",3\n", "x;y\n1.234,5;-2\n-1\u00a0000\u00a0000;3\n"}) {
        CHECK(numbers_of(text) == Numbers{1234.5, -2, -1e6, 3});
    }
    CHECK(numbers_of("0,1\n2,3\n") == Numbers{0, 1, 2, 3});
    CHECK(numbers_of("weight in 2024\n1.5\n2\n") == Numbers{1.5, 2});
    const Table with_words = table_of("x,kind\n1,a\n2,b\n");
    CHECK_CONTAINS(with_words.notes.at(0), "column 2 (kind)");
}

TEST_CASE("columns and the heading can be chosen") {
    const std::string text = "day,a,b,c\n2024-01-01,1,2,3\n2024-01-02,4,5,6\n";
    CHECK(numbers_of(text, {.columns = {"c", "2-3"}}) == Numbers{3, 1, 2, 6, 4, 5});
    CHECK(numbers_of("2019,2020\n1,2\n", {.heading = 1}) == Numbers{1, 2});
    CHECK_CONTAINS(refusal([&] { table_of(text, {.columns = {"5"}}); }), "within 1-4");
    CHECK_CONTAINS(refusal([&] { table_of(text); }), "data: line 2, column 1 (day) has \"2024-01-01\"");
}

TEST_CASE("a CSV file that could be misread is refused by line") {
    for (const auto& [text, reason] : {
             std::pair{"x,y\nNA,1\n2,3\n4,5\n", "line 2, column 1 (x) has \"NA\""},
             {"1,2\n3\n4,5\n", "line 2, column 2 is empty"},
             {"1,2\n3,4,5\n6,7\n", "line 2 has 3 cells"},
             {"1,2\n#N/A,4\n6,7\n", "line 2, column 1"},
             {"1,2\n3,1e999\n", "line 2, column 2"},
             {"x\ty\n1,234\t5\n6\t7\n", "thousands separator"},
             {"x;y\n1,5;1.234\n", "thousands separator"},
             {"x;y\n1;12 34\n", "thousands separator"},
             {"x;y\n1,5;2.5\n", "write it like 1234,5"},
             {"x\n1,5\n2,25\n", "write decimal points"},
             {"name,x\na,1\nb,2\nTotal,3\n", "line 4 is a total"},
             {"x,y\n", "no rows of numbers"},
             {"", "no rows of numbers"},
         }) {
        CHECK_CONTAINS(refusal([content = text] { table_of(content); }), reason);
    }
    CHECK_CONTAINS(refusal([] { Table::open("/"); }), "not a plain file");
}

TEST_CASE("any text gives a table or a refusal") {
    CHECK(rc::check([] {
        const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("0112,,;\t \n\n\"#.-ex")));
        std::size_t numbers = 1;
        refusal([&] { numbers = numbers_of(text).size(); });
        RC_ASSERT(numbers > 0U);
    }));
}

TEST_CASE("arrays are read where they lie, in any layout") {
    CHECK(numbers_of(npy("'>i2'", "(2,)", "\1\2\xff\xfe")) == Numbers{258, -2});
    CHECK(numbers_of(npy("'|u1'", "(2, 3)", "\1\4\2\5\3\6", true)) == Numbers{1, 2, 3, 4, 5, 6});
    CHECK(numbers_of(npy("'|u1'", "(2, 3)", "\1\4\2\5\3\6", true), {.columns = {"3"}}) == Numbers{3, 6});
    CHECK(table_of(npy("'|u1'", "(1, 2, 3)", "abcdef")).width() == 6);
    CHECK(numbers_of(encode_npy(Numbers{0.1, 2, 3, 4}, 2)) == Numbers{0.1, 2, 3, 4});
    CHECK_CONTAINS(refusal([] { table_of(npy("'<f4'", "(0, 3)", "")); }), "no rows");
    CHECK_CONTAINS(refusal([] { table_of(npy("'<f4'", "(2, 3)", "abcd")); }), "needs 24 bytes");
}
