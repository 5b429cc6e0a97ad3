#include "datasets/image.hpp"
#include "programs/kfusion/sequence.hpp"
#include "tests/harness/fixtures.hpp"

#include <algorithm>

using namespace paretune;
using namespace paretune::kfusion;
using namespace paretune::testing;
using doctest::Approx;
namespace fs = std::filesystem;

namespace {

constexpr Intrinsics some_camera = {50, 50, 4, 3};

Frame frame_of(const Sequence& sequence, std::size_t number, int step = 1) {
    Frame frame(static_cast<std::size_t>(sequence.width) * sequence.height);
    sequence.load(number, step, frame);
    return frame;
}

std::string depth_image(std::size_t width, std::size_t height, unsigned white = 65535) {
    return datasets::encode_pgm(
        {.width = width, .height = height, .max_value = white, .samples = Frame(width * height, 200)});
}

std::string raw_frame(std::uint32_t width, std::uint32_t height, char byte) {
    const std::array size = {width, height};
    const std::string header(reinterpret_cast<const char*>(size.data()), sizeof size);
    const std::size_t pixels = std::size_t{width} * height;
    return header + std::string(2 * pixels, byte) + header + std::string(3 * pixels, 'c');
}

std::string why_refused(const fs::path& dataset) {
    return refusal([&] {
        const Sequence sequence = open_sequence(dataset, {.intrinsics = some_camera});
        frame_of(sequence, sequence.stamps.size() - 1);
    });
}

} // namespace

TEST_CASE("the camera is recognised from the list, the folder or a scene file") {
    const Folder folder;
    const auto recording = [&](const std::string& name, const std::string& comment) {
        folder.write(name + "/depth.txt", comment + "\n1.5 ../a.pgm\n");
        return folder.path() / name;
    };
    folder.write("a.pgm", depth_image(640, 480));
    CHECK(open_sequence(recording("fr1_but_renamed", "# 'rgbd_dataset_freiburg2_desk.bag'")).scene.intrinsics[0] ==
          520.9);
    CHECK(open_sequence(recording("rgbd_dataset_freiburg3_cabinet", "") / "").scene.intrinsics[0] == 535.4);

    const fs::path own = recording("own", "");
    CHECK_CONTAINS(refusal([&] { open_sequence(own); }), "cannot tell which camera");
    folder.write("own/scene.json", R"({"intrinsics": [500, 501, 320, 240], "side": 2})");
    const Sequence sequence = open_sequence(own, {.side = 3});
    CHECK(sequence.scene.intrinsics[1] == 501);
    CHECK(sequence.scene.side == 3);
    CHECK_FALSE(sequence.truth.at(0));
    CHECK_CONTAINS(refusal([&] { open_sequence(own, {.intrinsics = Intrinsics{481, -480, 320, 240}}); }), "positive");
}

TEST_CASE("each frame gets the nearest pose within 20 ms, however the lists were saved") {
    const Folder folder;
    folder.write("a.pgm", depth_image(8, 6));
    folder.write("depth.txt", "\xef\xbb\xbf# frames\r\n1305031233.00 a.pgm\r\n\r\n  1305031233.10\ta.pgm \r\n"
                              "1305031233.20,a.pgm");
    folder.write("groundtruth.txt", "1305031233.205 4 0 0 0 0 0 1\r1305031232.99 1 0 0 0 0 0 1 # early\r"
                                    "1305031233.015 2 0 0 0 0 0 1\r1305031233.13 3 0 0 0 0 0 1\r");
    const Sequence sequence = open_sequence(folder.path(), {.intrinsics = some_camera});
    REQUIRE(sequence.truth.size() == 3);
    CHECK(sequence.truth[0].value().position[0] == 1);
    CHECK_FALSE(sequence.truth[1]);
    CHECK(sequence.truth[2].value().position[0] == 4);
    CHECK(frame_of(sequence, 2)[47] == 40);
}

TEST_CASE("a faulty folder is refused with the place") {
    const Folder folder;
    CHECK_CONTAINS(why_refused(folder.path() / "missing"), "No such file");
    CHECK_CONTAINS(why_refused(folder.path()), "no depth.txt");
    folder.write("a.pgm", depth_image(8, 6));
    folder.write("wide.pgm", depth_image(9, 6));
    folder.write("grey.pgm", depth_image(8, 6, 255));
    for (const auto& [list, reason] : {std::pair{"# nothing", "lists no frames"},
                                       {"1 a.pgm\nnan a.pgm", "depth.txt:2: \"nan\" is not a number"},
                                       {"1", "depth.txt:1: too few fields"},
                                       {"1 grey.pgm", "grey.pgm: this is not a depth image"},
                                       {"1 a.pgm\n2 gone.png", "gone.png"},
                                       {"1 a.pgm\n2 wide.pgm", "wide.pgm: it has 9 x 6 pixels"}}) {
        folder.write("depth.txt", list);
        CHECK_CONTAINS(why_refused(folder.path()), reason);
    }
    folder.write("depth.txt", "1 a.pgm\n2 a.pgm");
    for (const auto& [list, reason] : {std::pair{"1 0 0 0 0 0 0 0", "groundtruth.txt:1: the quaternion"},
                                       {"1 0,5 0 0 0 0 0 1", "too many fields"},
                                       {"7 0 0 0 0 0 0 1", "no pose lies within 0.02"}}) {
        folder.write("groundtruth.txt", list);
        CHECK_CONTAINS(why_refused(folder.path()), reason);
    }
}

TEST_CASE("a .raw file is read frame by frame, with its own trajectory's ground truth") {
    const Folder folder;
    const std::string frames = raw_frame(8, 6, 1) + raw_frame(8, 6, 2);
    folder.write("livingRoom1.gt.freiburg", "1 1 0 0 0 0 0 1");
    folder.write("livingRoom2.gt.freiburg", "1 2 0 0 0 0 0 1");
    const Sequence sequence =
        open_sequence(folder.write("living_room_traj2_loop.raw", frames), {.intrinsics = some_camera});
    CHECK(frame_of(sequence, 1) == Frame(48, 0x0202));
    CHECK(frame_of(sequence, 0) == Frame(48, 0x0101));
    CHECK_FALSE(sequence.truth.at(0));
    CHECK(*sequence.truth.at(1) * Point{0, 1, 0} == Point{2, -1, 0});

    CHECK_CONTAINS(why_refused(folder.write("which.raw", frames)), "might be its ground truth");
    CHECK_CONTAINS(why_refused(folder.write("traj3.raw", frames.substr(0, 300))), "may be cut short");
    CHECK_CONTAINS(why_refused(folder.write("traj3.raw", raw_frame(8, 6, 1) + raw_frame(6, 8, 1))),
                   "frame 1 is damaged");
    CHECK_CONTAINS(why_refused(folder.write("traj3.raw", "some text here")), "does not start with an image size");
    CHECK_CONTAINS(why_refused(folder.write("traj3.raw", "")), "does not start with an image size");
}

TEST_CASE("a room shows its shapes at their depths, with the stated noise") {
    const Folder folder;
    const std::string room = R"({"width": 81, "height": 61, "walls": [-9, -9, -1, 9, 9, 2], "path": [[0,0,0,0,0,0]],)";
    const Frame clean = frame_of(
        open_sequence(folder.write("a.json", room + R"("balls": [[0, 0, 1, 0.1]], "boxes": [[-9,-9,1.5,-0.5,9,2]]})")),
        0);
    CHECK(clean[30 * 81 + 40] == 900);
    CHECK(clean.front() == 1500);
    CHECK(clean.back() == 2000);

    const Sequence noisy = open_sequence(folder.write("b.json", room + R"("noise": 0.002, "dropout": 0.1})"));
    const Frame frame = frame_of(noisy, 1);
    const auto missing = static_cast<double>(std::ranges::count(frame, 0));
    double squares = 0;
    for (const int depth : frame) {
        squares += depth == 0 ? 0 : (depth - 2000) * (depth - 2000);
    }
    CHECK(missing / (81 * 61) == Approx(0.1).epsilon(0.02));
    CHECK(squares / (81 * 61 - missing) == Approx(8 * 8).epsilon(0.1));
    CHECK(frame != frame_of(noisy, 2));
    CHECK(frame_of(noisy, 1, 4)[8 * 81 + 12] == frame[8 * 81 + 12]);
}

TEST_CASE("a faulty room is refused with the key") {
    const Folder folder;
    for (const auto& [text, reason] : std::initializer_list<std::pair<std::string, std::string>>{
             {"{", "not valid JSON"},
             {std::string(30000, '[') + std::string(30000, ']'), "one JSON object"},
             {R"({"wall": 1})", "did you mean \"walls\""},
             {"{}", "\"walls\" must be given"},
             {R"({"walls": [1, 2]})", "\"walls\" must be a list of 6 numbers"},
             {R"({"walls": [0,0,0,1,1,1], "frames": 1e9})", "\"frames\" must be a number from 1 to 100000"},
             {R"({"walls": [0,0,0,1,1,1], "balls": [1, 2, 3, 4]})", "\"balls\" must be a list of lists of 4"},
             {R"({"walls": [0,0,0,1,1,1]})", "\"path\" must be 1 to 32"}}) {
        CHECK_CONTAINS(why_refused(folder.write("room.json", text)), reason);
    }
}

TEST_CASE("ICL-NUIM's .raw and PNG editions agree" * needs_shared_data()) {
    const Sequence raw = open_sequence(shared_data() / "icl_nuim_lr_kt2/frame0.raw");
    const Sequence images = open_sequence(shared_data() / "icl_nuim_lr_kt2");
    CHECK(frame_of(raw, 0)[0] == 2545);
    CHECK(frame_of(raw, 0)[240 * 640 + 320] == 3376);
    CHECK(std::abs(frame_of(images, 0)[240 * 640 + 320] - 3376) <= 1);
    for (const Sequence& sequence : {raw, images}) {
        CHECK(sequence.scene.side == 4.8);
        CHECK(sequence.scene.intrinsics[0] == 481.2);
    }
    CHECK_FALSE(images.truth.at(0));
    CHECK(images.truth.at(1).value().position[2] == -2.25);
}
