// libFuzzer's entry. PARETUNE_FUZZ names the target.

#include "tests/fuzz/targets.hpp"

#include <cstdlib>
#include <map>

namespace paretune::fuzz {

std::vector<std::string_view> parts_of(std::string_view input) {
    constexpr std::string_view cut = "\n--8<--\n";
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; (end = input.find(cut)) != std::string_view::npos;) {
        parts.push_back(input.substr(0, end));
        input.remove_prefix(end + cut.size());
    }
    parts.push_back(input);
    return parts;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const std::map<std::string_view, void (*)(std::string_view)> targets{
        {"expression", try_expression}, {"program", try_program}, {"dataset", try_dataset},
        {"results", try_results},       {"stream", try_stream},   {"request", try_requests}};
    static const char* const chosen = std::getenv("PARETUNE_FUZZ");
    static const auto target = targets.at(chosen == nullptr ? "" : chosen);
    may_refuse([&] { target({data, size}); });
    return 0;
}

} // namespace paretune::fuzz
