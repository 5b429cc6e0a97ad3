#include "tests/user/user.hpp"

using namespace paretune;
using testing::User;

TEST_CASE("a misspelt command or option is bad input, with a suggestion") {
    const User user;
    const auto command = user.run({"tnue"});
    CHECK(command.status == 2);
    CHECK_CONTAINS(command.err, "did you mean \"tune\"?");
    const auto option = user.run({"tune", "histogram", "--budgit", "5"});
    CHECK(option.status == 2);
    CHECK_CONTAINS(option.err, "did you mean \"--budget\"?");
}
