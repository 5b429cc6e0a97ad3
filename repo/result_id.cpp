#include "repo/result.hpp"
#include "support/hash.hpp"

#include <bit>
#include <cmath>
#include <limits>

// A result's id is the hash of its record as MessagePack, with sorted keys and the shortest form of each value. That
// has one spelling for each number, whichever library prints it. Building a tree first would cost more than storing
// the result does.

namespace paretune::repo {
namespace {

class Packer {
public:
    Packer() { bytes_.reserve(1024); }
    std::string_view bytes() const { return bytes_; }

    void start_map(std::size_t size) { size < 16 ? byte(0x80 | size) : sized(0xde, size, 2); }

    void member(std::string_view key, const auto& value) {
        pack(key);
        pack(value);
    }

private:
    void byte(std::uint64_t value) { bytes_ += static_cast<char>(value); }

    void tagged(int tag, std::uint64_t value, int width) {
        byte(tag);
        while (width-- > 0) {
            byte(value >> (8 * width));
        }
    }

    /// Each tag after `tag` doubles the width.
    void sized(int tag, std::uint64_t value, int width) {
        for (; width < 8 && value >> (8 * width) != 0; width *= 2) {
            ++tag;
        }
        tagged(tag, value, width);
    }

    void pack(bool truth) { byte(truth ? 0xc3 : 0xc2); }

    void pack(std::int64_t whole) {
        if (whole >= -32 && whole < 128) {
            byte(whole);
        } else if (whole > 0) {
            sized(0xcc, whole, 1);
        } else {
            const int doublings = int{whole < INT8_MIN} + int{whole < INT16_MIN} + int{whole < INT32_MIN};
            tagged(0xd0 + doublings, whole, 1 << doublings);
        }
    }

    void pack(double real) {
        if (std::abs(real) <= std::numeric_limits<float>::max() && static_cast<float>(real) == real) {
            tagged(0xca, std::bit_cast<std::uint32_t>(static_cast<float>(real)), 4);
        } else {
            tagged(0xcb, std::bit_cast<std::uint64_t>(real), 8);
        }
    }

    void pack(std::string_view text) {
        text.size() < 32 ? byte(0xa0 | text.size()) : sized(0xd9, text.size(), 1);
        bytes_ += text;
    }

    void pack(const std::string& text) { pack(std::string_view(text)); }

    void pack(const Scalar& value) {
        std::visit([this](const auto& held) { this->pack(held); }, value);
    }

    void pack(const std::vector<double>& values) {
        values.size() < 16 ? byte(0x90 | values.size()) : sized(0xdc, values.size(), 2);
        for (const double value : values) {
            pack(value);
        }
    }

    template <typename T>
    void pack(const std::map<std::string, T, std::less<>>& members) {
        start_map(members.size());
        for (const auto& [key, value] : members) {
            member(key, value);
        }
    }

    void pack(const Platform& platform) {
        start_map(7);
        member("compute_units", platform.compute_units);
        member("device", platform.device);
        member("driver", platform.driver);
        member("kind", platform.kind);
        member("reported_name", platform.reported_name);
        member("settings", platform.settings);
        member("vendor", platform.vendor);
    }

    std::string bytes_;
};

} // namespace

std::string result_id(const Context& context, const Result& result) {
    Packer record;
    record.start_map(17);
    record.member("baseline", result.baseline);
    record.member("config", result.config);
    record.member("dataset_hash", context.dataset_hash);
    record.member("deadline", result.deadline);
    record.member("fingerprint", context.fingerprint);
    record.member("measured_at", result.measured_at);
    record.member("metrics", result.metrics);
    record.member("platform", context.platform);
    record.member("program", context.program);
    record.member("reference", result.reference);
    record.member("samples", result.samples);
    record.member("sizes", context.sizes);
    record.member("stage", name_of(result.stage));
    record.member("status", name_of(result.status));
    record.member("stopped_early", result.stopped_early);
    record.member("trial", result.trial);
    record.member("verified", result.verified);
    return content_hash(record.bytes());
}

} // namespace paretune::repo
