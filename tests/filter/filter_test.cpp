#include "datasets/image.hpp"
#include "tests/harness/shell.hpp"

#include <vector>

using namespace paretune;
using namespace paretune::testing;

namespace {

void build_filter(const Folder& folder, const std::string& flags) {
    const std::string sources = (source_folder() / "programs/filter").string();
    const ShellResult result =
        run_shell(folder, fmt::format("cc -Wall -Wextra -Werror {} '{}'/*.c -o filter", flags, sources));
    REQUIRE_MESSAGE(result.status == 0, result.err);
}

/// The first line of output, which holds the checksum.
std::string verdict(const Folder& folder, std::string_view picture) {
    folder.write("picture", picture);
    const ShellResult result = run_shell(folder, "./filter picture 2");
    CHECK_CONTAINS(result.out, "\n{\"time\": 0.");
    return result.out.substr(0, result.out.find('\n'));
}

std::string as_int32(const std::vector<std::int32_t>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(std::int32_t)};
}

} // namespace

TEST_CASE("every variant whitens the magnitudes above 100") {
    const Folder folder;
    std::vector<std::int32_t> ramp;
    std::vector<std::int32_t> wanted;
    for (int value = -255; value <= 255; ++value) {
        ramp.push_back(value);
        wanted.push_back(std::abs(value) > 100 ? 255 : 0);
    }
    for (const char* flags : {"-O3 -march=native -fopenmp", "-O3", "-O2 -DVARIANT=jump", "-O3 -DVARIANT=select"}) {
        build_filter(folder, flags);
        CHECK_CONTAINS(verdict(folder, as_int32(ramp)), "310 of 511 pixels are white");
        CHECK(verdict(folder, as_int32(ramp)) == verdict(folder, as_int32(wanted)));
    }
}

TEST_CASE("PGM files of any depth read like int32 files, and others are refused") {
    const Folder folder;
    build_filter(folder, "-O1");
    const std::string expected = verdict(folder, as_int32({100, 101, 10}));
    CHECK(expected != verdict(folder, as_int32({101, 100, 10})));
    CHECK(verdict(folder, "P5\r\n# made by hand\r\n3  1\n255\nde\n") == expected);
    CHECK(verdict(folder, "P5 3 1 65535 ddee\n\n") == expected);

    for (const auto& [content, reason] : {std::pair{"", "neither a binary PGM"},
                                          {"\xff\xd8\xff\xe0 a JPEG!", "neither a binary PGM"},
                                          {"P5 3 1 255 de", "shorter than its PGM header"},
                                          {"P5 99999999999999999999 1 255 d", "header is damaged"},
                                          {"P5 100000 100000 255 d", "more than 2^28 pixels"}}) {
        folder.write("picture", content);
        const ShellResult result = run_shell(folder, "./filter picture 1");
        CHECK(result.status == 2);
        CHECK_CONTAINS(result.err, reason);
    }
    CHECK_CONTAINS(run_shell(folder, "./filter picture 0").err, "usage");
}

TEST_CASE("the office photographs have the published counts" * needs_shared_data()) {
    const Folder folder;
    build_filter(folder, "-O2");
    const auto office = [&](const char* name) {
        return verdict(folder, datasets::encode_pgm(datasets::read_image(shared_data() / "office" / name)));
    };
    CHECK(office("day.jpg").starts_with("1316723 of 2359296"));
    CHECK(office("night.jpg").starts_with("325 of 2359296"));
}
