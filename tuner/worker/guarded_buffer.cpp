#include "tuner/worker/guarded_buffer.hpp"

#include "tuner/worker/comparison.hpp"

#include <cstring>

namespace paretune::worker {
namespace {

/// What the largest work-group overruns with a float4 each. Also a multiple of any device's base alignment.
constexpr std::size_t guard_bytes = 65536;

/// As a float it is near 2e-10, so that adding to it or scaling it changes it.
constexpr unsigned char guard_byte = 0x2f;

bool is_all(std::string_view bytes, unsigned char value) {
    return static_cast<unsigned char>(bytes[0]) == value && bytes.substr(1) == bytes.substr(0, bytes.size() - 1);
}

} // namespace

GuardedBuffer::GuardedBuffer(cl::CommandQueue queue, program::BufferPlan plan, Bindings sizes)
    : queue_(std::move(queue)), plan_(std::move(plan)), sizes_(std::move(sizes)) {}

void GuardedBuffer::resize(std::uint64_t count) {
    const std::size_t bytes = count * plan_.type.bytes();
    if (bytes == bytes_) {
        return;
    }
    bytes_ = 0;
    inner_ = outer_ = cl::Buffer();
    outer_ = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, bytes + 2 * guard_bytes);
    const cl_buffer_region region{guard_bytes, bytes};
    inner_ = outer_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    if (plan_.fill.data && plan_.fill.data->size() >= bytes) {
        pristine_ = std::string_view(*plan_.fill.data).substr(0, bytes);
    } else if (has_fill()) {
        if (generated_.size() < bytes) {
            generated_.resize(bytes);
            try {
                program::materialize(plan_.fill, plan_.type, sizes_, std::as_writable_bytes(std::span(generated_)));
            } catch (const InputError& error) {
                throw InputError("buffers.{}.fill: {}", plan_.name, error.what());
            }
        }
        pristine_ = std::string_view(generated_).substr(0, bytes);
    }
    bytes_ = bytes;
    mend_guards();
    if (has_fill()) {
        restore();
    } else {
        set_bytes(guard_bytes, bytes_, 0);
    }
}

void GuardedBuffer::restore() {
    if (has_fill()) {
        queue_.enqueueWriteBuffer(outer_, CL_TRUE, guard_bytes, bytes_, pristine_.data());
    } else {
        set_bytes(guard_bytes, bytes_, poison_byte(plan_.type));
    }
}

bool GuardedBuffer::is_untouched() const {
    bool untouched = false;
    inspect([&](std::string_view content) {
        untouched = has_fill() ? content == pristine_ : is_all(content, poison_byte(plan_.type));
    });
    return untouched;
}

void GuardedBuffer::mend_guards() {
    set_bytes(0, guard_bytes, guard_byte);
    set_bytes(guard_bytes + bytes_, guard_bytes, guard_byte);
}

std::optional<std::string> GuardedBuffer::stray_write() const {
    std::optional<std::string> found;
    for (const std::size_t offset : {std::size_t{0}, guard_bytes + bytes_}) {
        inspect(offset, guard_bytes, [&](std::string_view zone) {
            if (is_all(zone, guard_byte)) {
                return;
            }
            const std::size_t element = plan_.type.bytes();
            found = offset == 0 ? fmt::format("it writes before the start of {}; check the kernel's bounds", plan_.name)
                                : fmt::format("it writes past the end of {0}, at {0}[{1}] of {2} elements; check the "
                                              "kernel's bounds",
                                              plan_.name, (bytes_ + zone.find_first_not_of(guard_byte)) / element,
                                              bytes_ / element);
        });
    }
    return found;
}

void GuardedBuffer::inspect(const std::function<void(std::string_view)>& reader) const {
    inspect(guard_bytes, bytes_, reader);
}

void GuardedBuffer::download(std::string& destination) const {
    if (destination.size() < bytes_) {
        destination.resize(bytes_);
    }
    queue_.enqueueReadBuffer(outer_, CL_TRUE, guard_bytes, bytes_, destination.data());
}

void GuardedBuffer::inspect(std::size_t offset, std::size_t bytes,
                            const std::function<void(std::string_view)>& reader) const {
    void* mapped = queue_.enqueueMapBuffer(outer_, CL_TRUE, CL_MAP_READ, offset, bytes);
    reader({static_cast<const char*>(mapped), bytes});
    queue_.enqueueUnmapMemObject(outer_, mapped);
}

void GuardedBuffer::set_bytes(std::size_t offset, std::size_t bytes, unsigned char value) {
    // PoCL fills a buffer one pattern at a time, far slower than memset.
    void* mapped = queue_.enqueueMapBuffer(outer_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, offset, bytes);
    std::memset(mapped, value, bytes);
    queue_.enqueueUnmapMemObject(outer_, mapped);
}

} // namespace paretune::worker
