#include "support/hash.hpp"
#include "support/random.hpp"
#include "support/scalar.hpp"
#include "support/suggest.hpp"
#include "tests/harness/fixtures.hpp"

#include <vector>

using namespace paretune;

TEST_CASE("scalars print as C reads them") {
    CHECK(to_text(Scalar(true)) == "1");
    CHECK(to_text(Scalar(2.0)) == "2.0");
    CHECK(to_text(Scalar(1e-7)) == "1e-07");
    CHECK(to_text(Bindings{{"B", "x"}, {"A", -3}}) == "A=-3 B=x");
}

TEST_CASE("a near miss is suggested, and otherwise the choices are listed") {
    const std::vector<std::string> keys{"global", "local", "WG"};
    CHECK(suggest("lcoal", keys) == "did you mean \"local\"?");
    CHECK(suggest("wg", keys) == "did you mean \"WG\"?");
    CHECK(suggest("threads", keys) == "choose from global, local, WG");
}

TEST_CASE("hashes and random numbers match the published algorithms") {
    CHECK(content_hash("abc") == "cf4ab791c62b8d2b2109c90275287816");
    CHECK(Random(0).bits() == 0xe220a8397b1dcdaf);
}

TEST_CASE("a file past its limit, a missing file and a folder are refused by name") {
    const testing::Folder folder;
    const auto file = folder.write("big", "12345");
    CHECK(read_file(file, 5) == "12345");
    CHECK_CONTAINS(testing::refusal([&] { read_file(file, 4); }), "big: 5 bytes is over the limit");
    CHECK_CONTAINS(testing::refusal([&] { read_file(folder.path() / "none", 4); }), "none: cannot read");
    CHECK_CONTAINS(testing::refusal([&] { read_file(folder.path(), 4); }), "cannot read it as a file");
}
