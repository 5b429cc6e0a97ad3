#include "tests/user/user.hpp"

namespace paretune::testing {
namespace {

/// It prints a timing that always differs, and a sum that is wrong if BLOCK is 4. SIZE is no knob.
constexpr std::string_view application = R"(#include <stdio.h>
#include <unistd.h>
#include "block.h"
#ifndef SIZE
#define SIZE 100
#endif
int main(void) { printf("sum %d, took %9.3f ms\n", SIZE + NEEDED + (BLOCK == 4), getpid() / 7.0); }
)";

constexpr std::string_view block_header = "#ifndef BLOCK\n#define BLOCK 8\n#endif\n";

void check_draft_verifies(const User& user, const std::string& source) {
    const std::string file = user.json({"init", source})["file"];
    const Json results = user.run({"run", file, "--set", "BLOCK=16", "--set", "BLOCK=4", "--json"}).json();
    REQUIRE(results.size() == 2);
    for (const Json& result : results) {
        CHECK(result["status"] == (result["config"]["BLOCK"] == 4 ? "wrong" : "ok"));
        CHECK(!result["config"].contains("SIZE"));
    }
    CHECK_CONTAINS(user.run({"init", source}).err, "never overwrites");
}

TEST_CASE("init drafts a Makefile project that builds with its own flags and is verified") {
    const User user;
    user.write("my app/src/main.c", application);
    user.write("my app/src/block.h", block_header);
    user.write("my app/Makefile", "MORE = -DNEEDED=1\nCFLAGS = -O1 ${MORE}\nall: sum\nsum: src/main.c\n"
                                  "\t$(CC) $(CFLAGS) $^ -o $@\n");
    CHECK_CONTAINS(user.run({"tune", "my app"}).err, "paretune init");
    check_draft_verifies(user, "my app");
    CHECK(user.json({"check", "my app"})["default"]["FLAGS_level"] == "-O1");
}

TEST_CASE("init drafts a CMake project") {
    const User user;
    user.write("tool/main.c", application);
    user.write("tool/block.h", block_header);
    user.write("tool/CMakeLists.txt", "add_compile_definitions(NEEDED=1)\nadd_executable(${PROJECT_NAME} main.c)\n");
    user.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(sum C)\nadd_subdirectory(tool)\n");
    check_draft_verifies(user, "CMakeLists.txt");
}

TEST_CASE("init drafts one source, and refuses what it cannot draft") {
    const User user;
    CHECK_CONTAINS(user.run({"init", "."}).err, "found no Makefile");
    user.write("a/sum.c", std::string(block_header).append("#define NEEDED 1\n").append(application));
    user.write("a/block.h", "");
    CHECK_CONTAINS(user.run({"init", "a/sum.c", "-o", "sum.json"}).err, "name a file beside a/sum.json");
    check_draft_verifies(user, "a/sum.c");
    CHECK_CONTAINS(user.run({"best", "a/sum"}).err, "did you mean a/sum.json?");
}

} // namespace
} // namespace paretune::testing
