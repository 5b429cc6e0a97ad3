#include "tuner/measure/command_platform.hpp"

#include "support/hash.hpp"
#include "tuner/worker/command_tree.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

namespace paretune::measure {
namespace {

/// The first value under any of `keys`, a regular expression.
std::string cpu_fact(const std::string& keys, const std::string& otherwise) {
    const RE2 entry("(?:" + keys + R"()\s*:\s*(.*\S)\s*)");
    std::ifstream facts("/proc/cpuinfo");
    std::string value;
    for (std::string line; std::getline(facts, line);) {
        if (RE2::FullMatch(line, entry, &value)) {
            return value;
        }
    }
    return otherwise;
}

/// Only these are asked for their version: an unknown script might take --version for an order to run.
bool is_toolchain(const std::string& name) {
    static const RE2 known(
        R"((.*cc|.*\+\+|.*cxx|.*clang|.*fortran|flang.*|mpif.*|ifort|icp?x|ifx|icpc|nvc|rustc|go|zig|)"
        R"(ghc|ldc2|swiftc|javac?|python|pypy|node|ruby|julia|Rscript)(-?[0-9.]+)?)");
    return RE2::FullMatch(name, known);
}

std::string version_of(const std::filesystem::path& tool, CommandLauncher& launcher) {
    const bool takes_a_word = tool.filename() == "go" || tool.filename() == "zig";
    const worker::Completion answer = launcher.execute({.arguments = {tool, takes_a_word ? "version" : "--version"},
                                                        .environment = {{"LC_ALL", "C"}},
                                                        .deadline = 10});
    // nvcc has its number on a later line. A line with a path would give the user's folders away.
    static const RE2 numbered(R"((?m)^([^\n]*[0-9]\.[0-9][^\n]*))");
    static const RE2 path(R"((^|[\s(=])/\S*)");
    std::string line;
    if (answer.kind != worker::Completion::Kind::succeeded) {
        return "";
    }
    if (!RE2::PartialMatch(answer.output + "\n" + answer.errors, numbered, &line)) {
        line = answer.output.substr(0, answer.output.find('\n'));
    }
    RE2::GlobalReplace(&line, path, "");
    return last_line(line).substr(0, 100);
}

std::set<std::string_view> steering_variables() {
    static const RE2 steers(
        R"((CC|CXX|FC|CPP|LD|AR|LDLIBS|CPATH|\w*FLAGS|\w*_INCLUDE_PATH|(LD_)?LIBRARY_PATH|LD_PRELOAD|)"
        R"(GLIBC_TUNABLES|\w+_NUM_THREADS|\w+_VISIBLE_DEVICES|GOMAXPROCS|JAVA_TOOL_OPTIONS|)"
        R"((G?OMP|KMP|MKL|OPENBLAS|MALLOC|CMAKE|OMPI_MCA)_\w+)=.+)");
    std::set<std::string_view> variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable(*entry);
        // These only show that make started us, or which of a node's equal GPUs Slurm has handed out.
        const bool is_incidental =
            variable.starts_with("MAKEFLAGS=") || variable.starts_with("MFLAGS=") ||
            (variable.find("_VISIBLE_DEVICES=") != std::string::npos && std::getenv("SLURM_STEP_ID") != nullptr);
        if (!is_incidental && RE2::FullMatch(*entry, steers)) {
            variables.insert(variable);
        }
    }
    return variables;
}

} // namespace

repo::Platform host_platform() {
    utsname system{};
    uname(&system);
    const std::string name =
        cpu_fact("model name|cpu model|cpu", fmt::format("{} {}", system.machine, cpu_fact("CPU part", "processor")));
    const cpu_set_t cores = worker::allowed_cores();
    return {.kind = "cpu",
            .vendor = cpu_fact("vendor_id|CPU implementer", "unknown"),
            .device = repo::canonical_device_name(name),
            .reported_name = name,
            .compute_units = CPU_COUNT(&cores)};
}

void add_toolchain(repo::Platform& platform, const std::set<std::string>& executed, const std::string& system_changes,
                   CommandLauncher& launcher) {
    std::set<std::string> versions;
    for (const std::filesystem::path tool : executed) {
        if (is_toolchain(tool.filename())) {
            versions.insert(version_of(tool, launcher));
        }
    }
    versions.erase("");
    for (const std::string& version : versions) {
        platform.driver += (platform.driver.empty() ? "" : "; ") + version;
    }
    if (platform.driver.empty()) {
        platform.driver = "no compiler";
    }
    if (const std::string settings = fmt::format("{}{}", fmt::join(steering_variables(), "\n"), system_changes);
        !settings.empty()) {
        platform.settings = content_hash(platform.settings + settings);
    }
}

} // namespace paretune::measure
