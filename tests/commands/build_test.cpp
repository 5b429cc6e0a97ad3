#include "tests/commands/project.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <future>

using namespace paretune;
using namespace paretune::testing;

namespace {

/// Reports the time that it was built with.
const std::string main_c = R"(int printf(const char*, ...);
#include "../common/base.h"
#if T == 3
#include "variant.h"
#endif
int main(void) { printf("right\n{\"time\": %d}\n", BASE - T); }
)";

/// A "compiler" that writes a script which reports the time $1.
const std::string fake_compiler =
    R"(printf '#!/bin/sh\necho %s >> runs\necho right\necho "{\\"time\\": %s}"\n' $1 $1 > $2; chmod +x $2)";

double time_of(const Project& project, const std::string& value) {
    return project.results().at(value).at("metrics").at("time");
}

} // namespace

TEST_CASE("a build that fails or never ends costs one configuration") {
    const Project project;
    project.write("build.sh", "case $1 in 2) sleep 100;; 3) echo note; echo 'a.c:1: error: bad' >&2; echo stop >&2; "
                              "exit 1;; 4) exit;; esac; " +
                                  fake_compiler);
    project.describe(
        R"("parameters": {"P": [1, 2, 3, 4, 5]}, "build": ["sh", "build.sh", "{P}", "{exe}"], "run": ["{exe}"])");
    project.tune({"--build-timeout", "1s"});
    CHECK(project.statuses() == "1:ok 2:timeout 3:build_failed 4:build_failed 5:ok");
    CHECK(project.results()["3"]["reason"] == "a.c:1: error: bad");
}

TEST_CASE("each configuration is built once, and equal binaries share their measurement") {
    const Project project;
    project.write("build.sh", "echo $3 >> builds; " + fake_compiler);
    project.describe(
        R"("parameters": {"P": [1, 2, 3, 4]}, "build": ["sh", "build.sh", "1", "{exe}", "{P}"], "run": ["{exe}"])");
    const Outcome outcome = project.run({"tune", "."});
    CHECK_CONTAINS(outcome.out + outcome.err, "every build gave the same program");
    CHECK(project.read("builds").size() == 8);
    auto results = project.results();
    CHECK(results["3"]["metrics"]["wall_time"] == results["4"]["metrics"]["wall_time"]);
}

TEST_CASE("results last until a file that some build reads is edited") {
    const Project project;
    project.write("common/base.h", "#define BASE 10\n");
    project.write("app/main.c", main_c);
    project.write("app/variant.h", "");
    const auto describe = [&](const std::string& values) {
        project.write(
            "app/program.json",
            R"({"build": ["cc", "-DT={P}", "main.c", "-o", "{exe}"], "run": ["{exe}"], "parameters": {"P": )" + values +
                "}}");
    };
    const auto stored = [&] {
        const Outcome outcome = project.run({"results", "app", "--json"});
        return outcome.out.empty() ? 0 : outcome.json().size();
    };
    describe("[1, 3]");
    CHECK(project.json({"tune", "app"})["measured"] == 2);
    project.write("app/notes.h", "dropped here");
    project.write("app/main.o", "dropped here");
    project.write("app/main.c", main_c);
    describe("[1, 2, 3]");
    CHECK(stored() == 2);
    CHECK(project.json({"tune", "app"})["measured"] == 1);

    project.write("common/base.h", "#define BASE 20\n");
    CHECK(stored() == 0);
    project.write("common/base.h", "#define BASE 10\n");
    CHECK(stored() == 3);
    project.write("app/variant.h", "#undef T\n#define T 0\n");
    CHECK(stored() == 0);
    CHECK(project.json({"tune", "app"})["best"]["config"]["P"] == 2);
}

TEST_CASE("results follow the script that runs, the compiler's version and the environment") {
    Project project;
    project.script("[1, 2]", R"(echo '{"time": 1}')");
    project.tune();
    CHECK(project.tune()["reused"] == 2);
    project.script("[1, 2]", R"(echo '{"time": 2}')");
    CHECK(project.tune()["reused"] == 0);
    project.environment = {"OMP_NUM_THREADS=3"};
    CHECK(project.tune()["reused"] == 0);

    permissions(project.write("mycc", "#!/bin/sh\n[ $1 = --version ] && echo mycc $RELEASE && exit\n" + fake_compiler),
                std::filesystem::perms::owner_all);
    project.describe(R"("parameters": {"P": [1, 2]}, "build": ["./mycc", "{P}", "{exe}"], "run": ["{exe}"])");
    for (const auto& [release, reused] : {std::pair{"RELEASE=1.0", 0}, {"RELEASE=1.0", 2}, {"RELEASE=1.1", 0}}) {
        project.environment = {release};
        CHECK(project.tune()["reused"] == reused);
    }
}

TEST_CASE("a source that changes in mid-campaign stops it") {
    const Project project;
    project.write("run.sh", "[ $1 = 2 ] && echo '# edited' >> run.sh; echo right");
    project.describe(R"("parameters": {"P": [1, 2]}, "run": ["sh", "run.sh", "{P}"])");
    const Outcome outcome = project.run({"tune", "."});
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "run.sh changed while it was being measured");
}

TEST_CASE("make in the user's tree builds each configuration afresh, and leaves nothing that looks up to date") {
    const Project project;
    const std::string makefile =
        "app: app.o\n\tcp app.o app; chmod +x app\napp.o: build.sh\n\tsh build.sh $(T) app.o\nbench: app\n\t./app\n";
    project.write("build.sh", fake_compiler);
    project.write("app.o", "up to date");
    project.write("app", "up to date");
    for (const std::string run : {R"(["./app"])", R"(["make", "-s", "bench"])"}) {
        project.write("Makefile", makefile);
        project.describe(R"("parameters": {"P": [3, 1, 2]}, "build": ["make", "T={P}"], "run": )" + run);
        CHECK(project.tune()["best"]["config"]["P"] == 1);
        for (const int value : {1, 2, 3}) {
            CHECK(time_of(project, std::to_string(value)) == value);
        }
        CHECK(last_write_time(project.path() / "app.o") < last_write_time(project.path() / "build.sh"));
        CHECK(project.tune()["reused"] == 3);
        project.write("Makefile", makefile + "# edited\n");
        CHECK(project.tune()["reused"] == 0);
    }
}

TEST_CASE("builds that share a file in the tree do not run side by side") {
    const Project project;
    project.write("build.sh", "echo $1 > shared; sleep 0.05; set -- $(cat shared) $2; " + fake_compiler);
    project.describe(
        R"("parameters": {"P": [1, 2, 3, 4]}, "build": ["sh", "build.sh", "{P}", "{exe}"], "run": ["{exe}"])");
    project.tune({"--workers", "3"});
    for (const int value : {1, 2, 3, 4}) {
        CHECK(time_of(project, std::to_string(value)) == value);
    }
}

TEST_CASE("a build that leaves the program as it was is refused") {
    const Project project;
    copy_file("/bin/true", project.path() / "app", std::filesystem::copy_options::none);
    project.describe(R"("parameters": {"P": [1, 2]}, "build": ["true", "{P}"], "run": ["./app"])");
    const Outcome outcome = project.run({"tune", "."});
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "add a step that cleans first");
}

TEST_CASE("a file that only later builds turn out to write is no source") {
    const Project project;
    project.write("flags", "1\n");
    project.write("build.sh", "echo $1 | cmp -s - flags || echo $1 > flags; echo 'cat flags' > app");
    project.write("run.sh", "echo took $(sh app)");
    project.describe(
        R"j("parameters": {"P": [1, 2, 3]}, "build": ["sh", "build.sh", "{P}"], "run": ["sh", "run.sh"],
        "patterns": {"time": "took (.*)"})j");
    project.tune();
    for (const int value : {1, 2, 3}) {
        CHECK(time_of(project, std::to_string(value)) == value);
    }
    CHECK(project.tune()["reused"] == 3);
}

TEST_CASE("a file that the user edited is saved before make writes it again") {
    const Project project;
    project.write("Makefile", "all: config.h\nconfig.h:\n\techo plain > config.h\n");
    project.write("config.h", "edited");
    project.describe(R"("parameters": {"P": [1, 2]}, "build": ["make", "T={P}"], "run": ["cat", "config.h"])");
    const Outcome outcome = project.run({"tune", "."});
    CHECK_CONTAINS(outcome.out + outcome.err, "the old text is in config.h.before-paretune");
    CHECK(project.read("config.h.before-paretune") == "edited");
}

TEST_CASE("a build whose products the run does not open is made again for each run") {
    const Project project;
    project.write("run.sh", R"sh(echo "{\"time\": $(readlink link)}")sh");
    project.describe(
        R"("parameters": {"P": [1, 2, 3]}, "build": ["ln", "-sf", "{P}", "link"], "run": ["sh", "run.sh"])");
    project.tune();
    for (const int value : {1, 2, 3}) {
        CHECK(time_of(project, std::to_string(value)) == value);
    }
}

TEST_CASE("where files cannot be watched, results are right and are reused only with listed sources") {
    // A thread and its children can have one seccomp listener, so this idle one shuts out Paretune's.
    std::async(std::launch::async, [] {
        sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
        const sock_fprog filter{1, &allow};
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        const long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
        const Project project;
        project.write("build.sh", fake_compiler);
        const std::string members =
            R"("parameters": {"P": [2, 1]}, "build": ["sh", "build.sh", "{P}", "app"], "run": ["./app"])";
        for (const auto& [sources, reused] : {std::pair{"", 0}, {R"(, "sources": "build.sh")", 2}}) {
            project.describe(members + sources);
            CHECK(project.tune()["best"]["config"]["P"] == 1);
            CHECK(time_of(project, "2") == 2);
            CHECK(project.tune()["reused"] == reused);
        }
        close(static_cast<int>(listener));
    }).get();
}
