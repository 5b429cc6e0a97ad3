#include "tuner/measure/claim.hpp"

#include "support/error.hpp"
#include "support/files.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace paretune::measure {
namespace {

constexpr std::string_view claim_prefix = "paretune-turn-";
constexpr std::size_t largest_claim = 1 << 16;

/// What a killed campaign left is removed after this. Until then its owner may only be stopped, and come back.
constexpr std::chrono::hours abandoned_after{1};

std::string user_name(uid_t user) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> text{};
    getpwuid_r(user, &entry, text.data(), text.size(), &found);
    return found == nullptr ? std::to_string(user) : entry.pw_name;
}

} // namespace

Claim::Claim(const std::filesystem::path& folder, const std::string& campaign, Site site, Activity activity)
    : own_prefix_(fmt::format("{}{}-", claim_prefix, campaign)), site_(std::move(site)), activity_(activity) {
    std::string name = folder / (own_prefix_ + "XXXXXX");
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) {
        throw RunError("{}: {}", folder.string(), std::strerror(errno));
    }
    file_ = name;
    // Only now, so that whoever has not seen the file is ahead of it.
    made_ = Clock::now();
    const std::string text = dump(
        {{"made", made_.time_since_epoch().count()}, {"process", getpid()}, {"site", site_}, {"activity", activity}});
    if (fchmod(descriptor_, 0644) != 0 || write(descriptor_, text.data(), text.size()) != std::ssize(text)) {
        const int error = errno;
        unlink(file_.c_str());
        close(descriptor_);
        throw RunError("{}: {}", folder.string(), std::strerror(error));
    }
}

Claim::~Claim() {
    unlink(file_.c_str());
    close(descriptor_);
}

void Claim::renew(Clock::duration time) {
    const Clock::time_point until = Clock::now() + time;
    const auto [seconds, nanoseconds] =
        std::lldiv(std::chrono::nanoseconds((until - lease).time_since_epoch()).count(), std::nano::den);
    const std::array<timespec, 2> dates{{{.tv_nsec = UTIME_OMIT}, {seconds, nanoseconds}}};
    futimens(descriptor_, dates.data());
    has_lapsed_ = has_lapsed();
    stands_until_ = until;
}

std::optional<Claim::Rival> Claim::rival_in(const std::filesystem::path& file) const {
    const Clock::time_point now = Clock::now();
    struct stat status{};
    if (lstat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    const Clock::duration silence =
        now - Clock::from_time_t(status.st_mtim.tv_sec) - std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    if (silence > abandoned_after) {
        unlink(file.c_str());
    }
    if (abs(silence) >= lease) {
        return std::nullopt;
    }
    try {
        // Anybody may have written it, so it is not trusted to nest as shallowly as ours.
        const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) { return depth < 4; };
        const Json other = Json::parse(read_file(file, largest_claim), is_shallow);
        const std::pair place(other.at("made").get<Clock::rep>(), file);
        if (place > std::pair(made_.time_since_epoch().count(), file_) ||
            !clash(site_, activity_, other.at("site"), other.at("activity"))) {
            return std::nullopt;
        }
        return Rival{fmt::format("process {} of user {}", other.at("process").get<int>(), user_name(status.st_uid))};
    } catch (const std::exception&) {
        return Rival{.is_known = false};
    }
}

std::vector<Claim::Rival> Claim::rivals() const {
    std::vector<Rival> found;
    std::error_code ignored;
    for (const std::filesystem::directory_entry& entry :
         std::filesystem::directory_iterator(file_.parent_path(), ignored)) {
        const std::string name = entry.path().filename();
        if (name.starts_with(claim_prefix) && !name.starts_with(own_prefix_)) {
            if (std::optional<Rival> rival = rival_in(entry)) {
                found.push_back(std::move(*rival));
            }
        }
    }
    return found;
}

} // namespace paretune::measure
