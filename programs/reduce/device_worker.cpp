#include "programs/reduce/worker.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace paretune::reduce {
namespace {

/// For all the groups' outputs and totals together.
constexpr std::size_t most_output_bytes = 256 << 20;
/// A group stages no more than this, which keeps it in a CPU's fastest cache and leaves a GPU room for several groups.
constexpr std::size_t usual_scratch_bytes = 32 << 10;

struct Layout {
    std::size_t group = 1;
    std::size_t groups = 1;
    /// Sets of outputs in global memory, for each group.
    std::size_t copies = 1;
};

/// Fills in the macros that the user left to suit the device.
Layout lay_out(const host::Device& device, const Function& function, const Rows& rows, Macros& macros) {
    const std::size_t bytes = function.output_entries() * sizeof(float);
    const std::size_t local_bytes = device.info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
    const bool is_together = function.form() == Form::group;
    const auto most_items = device.info<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
    macros.try_emplace("LANES", std::to_string(device.suitable_lanes()));
    macros.try_emplace("GROUP",
                       std::to_string(device.is_cpu() ? 1 : std::min<std::size_t>(128, std::bit_floor(most_items))));
    macros.try_emplace("GROUPS", "4");
    const bool suits_local = !is_together && bytes <= local_bytes / 2;
    macros.try_emplace("SUMS", device.is_cpu() ? "PER_ITEM" : suits_local ? "IN_LOCAL" : "IN_GLOBAL");

    Layout layout{.group = positive_number(macros["GROUP"], most_items, "GROUP")};
    const std::string& sums = macros["SUMS"];
    if (sums != "PER_ITEM" && sums != "IN_LOCAL" && sums != "IN_GLOBAL") {
        throw InputError("SUMS is \"{}\"; give PER_ITEM, IN_LOCAL or IN_GLOBAL", sums);
    }
    // Drivers keep a little local memory for themselves.
    const std::size_t taken = (sums == "IN_LOCAL" ? bytes : 0) + local_bytes / 32;
    if (taken + (is_together ? 2 * rows.row_bytes() : 0) > local_bytes) {
        throw InputError("the {} KiB of local memory on {} are too little; choose another SUMS, or fewer --columns",
                         local_bytes >> 10, device.name());
    }
    const std::size_t scratch_bytes = std::max(usual_scratch_bytes, 64 * rows.row_bytes());
    macros["SCRATCH_ROOM"] = std::to_string(std::min(local_bytes - taken, scratch_bytes) / sizeof(float));

    layout.copies = sums == "IN_LOCAL" ? 0 : sums == "PER_ITEM" && !is_together ? layout.group : 1;
    const std::size_t room =
        std::min<std::size_t>(most_output_bytes, device.info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    layout.groups = std::min(positive_number(macros["GROUPS"], 1024, "GROUPS") * device.compute_units(),
                             room / ((layout.copies + 2) * bytes));
    if (layout.groups == 0) {
        throw InputError("one group's outputs are over {} MiB; lower GROUP, or choose SUMS=IN_GLOBAL", room >> 20);
    }
    // The number of groups is no part of the code, so a driver's cache can serve them all.
    macros.erase("GROUPS");
    return layout;
}

class DeviceWorker : public Worker {
public:
    DeviceWorker(const host::Device& device, const Function& function, const Rows& rows, Macros macros)
        : rows_(rows), layout_(lay_out(device, function, rows, macros)), device_(device) {
        host::Program program;
        try {
            program = device_.build(function.source(macros, false), {}, {});
        } catch (const RunError& error) {
            throw InputError("{} on {}: {}", function.name(), device_.name(), error.what());
        }
        reduce_chunk_ = program.kernel("reduce_chunk");
        collect_ = program.kernel("collect");

        const std::size_t bytes = function.output_entries() * sizeof(float);
        inputs_ = device_.buffer(std::max<std::size_t>(function.entries(Role::input, Role::input), 1) * sizeof(float));
        copies_ = device_.buffer(layout_.groups * layout_.copies * bytes);
        totals_ = device_.buffer(layout_.groups * 2 * bytes);
        result_ = device_.buffer(2 * bytes);
        if (rows_.resident() != nullptr && rows_.count() <= most_rows()) {
            place(whole_, rows_.resident(), rows_.count());
        }
        // This clears the totals, and makes a driver that compiles at the first launch do so now.
        device_.fill(totals_, 0.0F);
        launch(whole_.handle ? whole_ : inputs_, {});
        take_totals();
    }

    std::size_t most_rows() const override {
        return std::min(device_.info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                        device_.info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 4) /
               rows_.row_bytes();
    }

    void begin(std::span<const float> inputs) override {
        host::check(clEnqueueWriteBuffer(device_.queue(), inputs_.handle.get(), CL_FALSE, 0, inputs.size_bytes(),
                                         inputs.data(), 0, nullptr, nullptr),
                    "clEnqueueWriteBuffer");
    }

    void reduce(Chunk chunk) override {
        if (whole_.handle) {
            launch(whole_, chunk);
            device_.finish();
            return;
        }
        // This chunk is read and sent while the device works on the previous one.
        Slot& slot = slots_.at(turn_++ % slots_.size());
        place(slot.buffer, rows_.fetch(chunk, slot.room), chunk.count);
        settle();
        launch(slot.buffer, {0, chunk.count});
        device_.flush();
        under_way_ = chunk;
    }

    std::vector<float> collect() override {
        std::vector<float> result = take_totals();
        settle();
        return result;
    }

private:
    struct Slot {
        std::vector<float> room;
        host::Buffer buffer;
    };

    /// A CPU reads the rows where they lie. Other devices get a copy, through a queue that kernels do not hold up.
    void place(host::Buffer& buffer, const float* rows, std::size_t count) {
        const std::size_t bytes = count * rows_.row_bytes();
        cl_int status = CL_SUCCESS;
        if (device_.is_cpu()) {
            cl_mem made = clCreateBuffer(device_.context(), CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes,
                                         const_cast<float*>(rows), &status);
            host::check(status, "clCreateBuffer");
            buffer = {{made, clReleaseMemObject}, bytes};
            return;
        }
        if (!uploads_) {
            cl_command_queue made = clCreateCommandQueue(device_.context(), device_.id(), 0, &status);
            host::check(status, "clCreateCommandQueue");
            uploads_ = {made, clReleaseCommandQueue};
        }
        if (buffer.bytes < bytes) {
            buffer = device_.buffer(bytes);
        }
        host::check(
            clEnqueueWriteBuffer(uploads_.get(), buffer.handle.get(), CL_TRUE, 0, bytes, rows, 0, nullptr, nullptr),
            "clEnqueueWriteBuffer");
        host::check(clFinish(uploads_.get()), "clFinish");
    }

    void launch(const host::Buffer& rows, Chunk chunk) const {
        device_.run(reduce_chunk_, layout_.groups * layout_.group, layout_.group, rows, cl_ulong{chunk.first},
                    static_cast<cl_uint>(chunk.count), inputs_, copies_, totals_);
    }

    std::vector<float> take_totals() const {
        const std::size_t items = device_.is_cpu() ? 1 : result_.bytes / 2 / sizeof(float);
        device_.run(collect_, items, layout_.group, totals_, static_cast<cl_uint>(layout_.groups), result_);
        return device_.download<float>(result_);
    }

    void settle() {
        if (under_way_.count > 0) {
            device_.finish();
            rows_.release(std::exchange(under_way_, {}));
        }
    }

    const Rows& rows_;
    Layout layout_;
    host::Kernel reduce_chunk_;
    host::Kernel collect_;
    host::Buffer inputs_;
    host::Buffer copies_;
    host::Buffer totals_;
    host::Buffer result_;
    /// All the rows, if they fit.
    host::Buffer whole_;
    std::array<Slot, 2> slots_;
    std::size_t turn_ = 0;
    Chunk under_way_;
    std::shared_ptr<_cl_command_queue> uploads_;
    /// Last, so that its queue is finished before anything that a kernel reads goes.
    host::Device device_;
};

} // namespace

std::unique_ptr<Worker> device_worker(const host::Device& device, const Function& function, const Rows& rows,
                                      Macros macros) {
    return std::make_unique<DeviceWorker>(device, function, rows, std::move(macros));
}

} // namespace paretune::reduce
