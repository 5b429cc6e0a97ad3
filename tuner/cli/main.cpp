#include "tuner/cli/command_line.hpp"
#include "tuner/cli/commands/best.hpp"
#include "tuner/cli/commands/check.hpp"
#include "tuner/cli/commands/crowd.hpp"
#include "tuner/cli/commands/devices.hpp"
#include "tuner/cli/commands/export.hpp"
#include "tuner/cli/commands/import.hpp"
#include "tuner/cli/commands/init.hpp"
#include "tuner/cli/commands/learn.hpp"
#include "tuner/cli/commands/list.hpp"
#include "tuner/cli/commands/prune.hpp"
#include "tuner/cli/commands/report.hpp"
#include "tuner/cli/commands/reproduce.hpp"
#include "tuner/cli/commands/results.hpp"
#include "tuner/cli/commands/run.hpp"
#include "tuner/cli/commands/serve.hpp"
#include "tuner/cli/commands/simulate.hpp"
#include "tuner/cli/commands/sync.hpp"
#include "tuner/cli/commands/tune.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/measure/interrupt.hpp"
#include "tuner/worker/serve.hpp"

#include <csignal>
#include <cstring>

namespace paretune::cli {
namespace {

/// Where the command line puts its values. Only one command runs, so they can share.
struct Arguments {
    Options options;
    InitOptions init;
    bool list = false;
};

void add_preparing_commands(CommandLine& line, Arguments& given) {
    Options& options = given.options;
    line.add("devices", "List the OpenCL devices").json_option(options.json).runs([&] {
        devices(options.json);
        return 0;
    });
    line.add("list", "List the bundled programs and datasets").json_option(options.json).runs([&] {
        list({options.json});
        return 0;
    });
    line.add("init", "Write a first program file for a kernel or an application")
        .text("SOURCE", "", given.init.source, "A kernel, a C or C++ file, or a project's folder")
        .text("--kernel", "NAME", given.init.kernel, "Which kernel (default: the first)")
        .text("-o,--output", "FILE", given.init.output, "Where to write (default: beside the source)")
        .json_option(given.init.json)
        .runs([&] {
            init(given.init);
            return 0;
        });
    line.add("check", "Validate a program and count its configurations")
        .program_options(options)
        .place_options(options)
        .flag("--list", given.list, "Print the configurations")
        .json_option(options.json)
        .runs([&] {
            check({options.program, options.datasets, options.sizes, given.list, options.json});
            return 0;
        });
}

int run_command(int argc, char** argv) {
    Arguments given;
    CommandLine line;
    add_preparing_commands(line, given);
    add_tune(line, given.options);
    add_run(line, given.options);
    add_results(line, given.options);
    add_best(line, given.options);
    add_prune(line, given.options);
    add_simulate(line, given.options);
    add_report(line, given.options);
    add_learn(line, given.options);
    add_import(line, given.options);
    add_export(line, given.options);
    add_serve(line, given.options);
    add_sync(line, given.options);
    add_crowd(line, given.options);
    add_reproduce(line, given.options);
    const int status = line.run(argc, argv);
    if (std::fflush(stdout) != 0) {
        throw RunError("cannot write the output: {}", std::strerror(errno));
    }
    return status;
}

int fail(int status, std::string_view message) {
    std::fflush(stdout);
    std::fprintf(stderr, "error: %s\n", printable(message).c_str());
    return status;
}

} // namespace
} // namespace paretune::cli

int main(int argc, char** argv) {
    using namespace paretune;
    // A write past `ulimit -f` should fail as on a full disk. Unlike SIG_IGN, a handler is not passed on to commands.
    std::signal(SIGXFSZ, [](int) {});
    if (argc == 3 && std::string_view(argv[1]) == "worker") {
        worker::serve(argv[2]);
    }
    try {
        return cli::run_command(argc, argv);
    } catch (const InputError& error) {
        return cli::fail(2, error.what());
    } catch (const measure::Interrupted&) {
        return cli::fail(1, "interrupted");
    } catch (const std::bad_alloc&) {
        return cli::fail(1, "out of memory; free some, raise `ulimit -v`, or use a smaller input");
    } catch (const std::exception& error) {
        return cli::fail(1, error.what());
    }
}
