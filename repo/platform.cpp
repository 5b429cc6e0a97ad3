#include "repo/platform.hpp"

#include "support/files.hpp"
#include "support/json.hpp"

#include <cstring>

namespace paretune::repo {

std::string canonical_device_name(std::string_view reported) {
    static const Json known = Json::parse(read_file(share_folder() / "meta/device_aliases.json", 1 << 20));
    for (const std::string prefix : known.at("prefixes")) {
        if (reported.starts_with(prefix)) {
            reported.remove_prefix(prefix.size());
            break;
        }
    }
    const std::string name(reported);
    return known.at("aliases").value(name, name);
}

bool is_named(const Platform& platform, std::string_view part) {
    const std::string names =
        platform.vendor + " " + platform.device + "\n" + platform.reported_name + "\n" + platform.kind;
    return strcasestr(names.c_str(), std::string(part).c_str()) != nullptr;
}

} // namespace paretune::repo
