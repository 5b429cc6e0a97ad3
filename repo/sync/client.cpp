#include "repo/sync/client.hpp"

#include "repo/json_text.hpp"
#include "repo/sync/checks.hpp"
#include "repo/sync/messages.hpp"

#include <algorithm>

namespace paretune::sync {

Client::Client(repo::Store& store, ServerSettings settings) : store_(store), settings_(std::move(settings)) {
    const std::string nickname = settings_.nickname.value_or("");
    try {
        check_nickname(nickname);
    } catch (const Refusal& refusal) {
        throw InputError("--nickname: {}", refusal.what());
    }
    if (repo::json_text(nickname).find("\uFFFD") != std::string::npos) {
        throw InputError("--nickname: it is not UTF-8; check the terminal's encoding");
    }
}

Programs each_of(Programs programs) {
    std::ranges::sort(programs);
    programs.erase(std::ranges::unique(programs).begin(), programs.end());
    return programs.empty() ? Programs{""} : programs;
}

} // namespace paretune::sync
