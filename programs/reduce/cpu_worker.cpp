#include "programs/reduce/worker.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace paretune::reduce {
namespace {

/// The kernels of kernels.cl, as functions of this process.
struct Library {
    std::shared_ptr<void> handle;
    void (*reduce_chunk)(const float*, cl_ulong, cl_uint, const float*, float*, float*) = nullptr;
    void (*collect)(float*, cl_uint, float*) = nullptr;
};

Library compile(const std::string& source, const std::string& name) {
    const ScratchFolder folder;
    const std::string input = folder.path() / "reduction.cpp";
    const std::string output = folder.path() / "reduction.so";
    write_file(input, source);
    const std::array arguments = {"c++",
                                  "-O3",
                                  "-march=native",
                                  "-fno-math-errno",
                                  "-fno-strict-aliasing",
                                  "-w",
                                  "-shared",
                                  "-fPIC",
                                  input.c_str(),
                                  "-o",
                                  output.c_str(),
                                  static_cast<const char*>(nullptr)};
    pid_t child = 0;
    if (const int error =
            posix_spawnp(&child, "c++", nullptr, nullptr, const_cast<char**>(arguments.data()), environ)) {
        throw RunError("the CPU's threads need the compiler c++: {}", std::strerror(error));
    }
    if (int status = 0; waitpid(child, &status, 0) != child || status != 0) {
        throw InputError("{} does not compile as C++, for the reason above; correct it, or use OpenCL devices alone",
                         name);
    }
    void* const handle = dlopen(output.c_str(), RTLD_NOW);
    if (handle == nullptr) {
        throw InputError("{}: {}", name, dlerror());
    }
    return {{handle, dlclose},
            reinterpret_cast<decltype(Library::reduce_chunk)>(dlsym(handle, "reduce_chunk")),
            reinterpret_cast<decltype(Library::collect)>(dlsym(handle, "collect"))};
}

class CpuWorker : public Worker {
public:
    CpuWorker(Library library, std::size_t entries, const Rows& rows)
        : library_(std::move(library)), rows_(rows), outputs_(entries), totals_(2 * entries) {
        take_totals();
    }

    std::size_t most_rows() const override { return rows_.count(); }

    void begin(std::span<const float> inputs) override { inputs_ = inputs; }

    void reduce(Chunk chunk) override {
        library_.reduce_chunk(rows_.fetch(chunk, room_), 0, chunk.count, inputs_.data(), outputs_.data(),
                              totals_.data());
        rows_.release(chunk);
    }

    std::vector<float> collect() override { return take_totals(); }

private:
    std::vector<float> take_totals() {
        std::vector<float> result(totals_.size());
        library_.collect(totals_.data(), 1, result.data());
        return result;
    }

    Library library_;
    const Rows& rows_;
    std::span<const float> inputs_;
    std::vector<float> outputs_;
    std::vector<float> totals_;
    std::vector<float> room_;
};

} // namespace

Workers cpu_workers(std::size_t threads, const Function& function, const Rows& rows, Macros macros) {
    macros.try_emplace("LANES", "NATIVE_LANES");
    macros["GROUP"] = "1";
    macros["SUMS"] = "PER_ITEM";
    macros["SCRATCH_ROOM"] = std::to_string(std::clamp<std::size_t>(64 * rows.width(), 8 << 10, 256 << 10));
    const Library library = compile(function.source(macros, true), function.name());
    Workers workers;
    while (workers.size() < threads) {
        workers.push_back(std::make_unique<CpuWorker>(library, function.output_entries(), rows));
    }
    return workers;
}

} // namespace paretune::reduce
