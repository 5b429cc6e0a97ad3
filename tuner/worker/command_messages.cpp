#include "tuner/worker/command.hpp"

namespace paretune::worker {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Execution, arguments, environment, folder, deadline, cut_after, cores, watch,
                                   keep_overwritten)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Accesses, refused, read, executed, written, read_back, appended, missing,
                                   overwritten)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Completion, kind, cause, wall_seconds, busy_seconds, peak_bytes, earlier_output,
                                   accesses)

Message to_message(const Execution& execution) {
    return {{{"do", "execute"}, {"command", execution}}};
}

Message to_message(Completion completion) {
    Message answer{{{"completion", completion}}};
    for (std::string* text : {&completion.output, &completion.errors}) {
        answer.blobs.push_back(std::make_shared<const std::string>(std::move(*text)));
    }
    return answer;
}

Execution execution_in(const Message& request) {
    return request.body.at("command");
}

Completion completion_in(const Message& answer) {
    Completion completion = answer.body.at("completion");
    completion.output = answer.blobs.at(0) ? *answer.blobs[0] : "";
    completion.errors = answer.blobs.at(1) ? *answer.blobs[1] : "";
    return completion;
}

} // namespace paretune::worker
