#include "tuner/campaign/stored.hpp"

#include "tuner/campaign/imported.hpp"
#include "tuner/measure/devices.hpp"

#include <algorithm>

namespace paretune::campaign {
namespace {

/// The imported contexts of other fingerprints that bear the subject's name, and have its parameters or do not.
std::vector<repo::StoredContext> imported_under_name(const repo::Store& store, const Subject& subject, bool alike) {
    const program::Program& program = subject.program;
    std::vector<std::string> parameters;
    std::ranges::transform(program.space.parameters, std::back_inserter(parameters), &space::Parameter::name);
    std::vector<repo::StoredContext> found;
    std::map<std::string, bool> is_alike;
    for (const std::string& name : std::set{program.name, alike ? kernel_name(program) : program.name}) {
        for (repo::StoredContext& stored : store.contexts({.program = name, .origin = repo::Origin::Kind::imported})) {
            const std::string& fingerprint = stored.context.fingerprint;
            const auto [known, is_new] = is_alike.try_emplace(fingerprint);
            if (is_new) {
                const repo::Synopsis synopsis = stored_synopsis(store, fingerprint).value_or(repo::Synopsis());
                known->second = std::ranges::is_permutation(synopsis.order, parameters);
            }
            if (fingerprint != program.fingerprint && known->second == alike) {
                found.push_back(std::move(stored));
            }
        }
    }
    return found;
}

using PlatformTest = std::function<bool(const repo::Platform&)>;

/// That device under any driver, unless it is another of this machine's devices, which may share its name.
PlatformTest index_filter(const std::string& index) {
    const std::vector<worker::DeviceInfo> present = measure::list_devices();
    return [present, chosen = present[measure::choose_device(present, index)]](const repo::Platform& platform) {
        const auto is_it = [&](const worker::DeviceInfo& device) {
            return device.platform.reported_name == platform.reported_name &&
                   device.platform.compute_units == platform.compute_units;
        };
        return is_named(platform, chosen.platform.device) && (is_it(chosen) || std::ranges::none_of(present, is_it));
    };
}

void keep_in_scope(std::vector<repo::StoredContext>& contexts, const Subject& subject, const Scope& scope) {
    const auto is_in_scope = scope_filter(subject, scope);
    std::erase_if(contexts, [&](const repo::StoredContext& stored) { return !is_in_scope(stored.context); });
}

} // namespace

std::function<bool(const repo::Platform&)> device_filter(std::span<const std::string> devices) {
    // A name may be of a device that is no longer here, so only an index needs the driver.
    std::vector<PlatformTest> tests;
    for (const std::string& choice : devices) {
        tests.push_back(measure::is_device_index(choice)
                            ? index_filter(choice)
                            : [choice](const repo::Platform& platform) { return is_named(platform, choice); });
    }
    return [tests](const repo::Platform& platform) {
        return tests.empty() || std::ranges::any_of(tests, [&](const PlatformTest& test) { return test(platform); });
    };
}

std::function<bool(const repo::Context&)> inputs_filter(const Subject& subject) {
    return [own = subject.contexts("", {})](const repo::Context& context) {
        return std::ranges::any_of(own, [&](const repo::Context& one) { return one.same_inputs(context); });
    };
}

std::function<bool(const repo::Context&)> scope_filter(const Subject& subject, const Scope& scope) {
    return [&scope, is_chosen = device_filter(scope.devices),
            has_inputs = inputs_filter(subject)](const repo::Context& context) {
        return is_chosen(context.platform) && (!scope.names_inputs || has_inputs(context)) &&
               (!scope.origin || context.origin.kind == *scope.origin);
    };
}

std::vector<repo::StoredContext> stored_contexts(const repo::Store& store, const Subject& subject, const Scope& scope) {
    std::vector<repo::StoredContext> contexts =
        store.contexts({.fingerprint = subject.program.fingerprint, .origin = scope.origin});
    std::ranges::move(imported_under_name(store, subject, true), std::back_inserter(contexts));
    keep_in_scope(contexts, subject, scope);
    return contexts;
}

std::vector<repo::StoredContext> namesake_contexts(const repo::Store& store, const Subject& subject,
                                                   const Scope& scope) {
    std::vector<repo::StoredContext> contexts = imported_under_name(store, subject, false);
    keep_in_scope(contexts, subject, scope);
    return contexts;
}

std::vector<repo::StoredContext> other_version_contexts(const repo::Store& store, const Subject& subject,
                                                        const Scope& scope) {
    std::vector<repo::StoredContext> contexts = store.contexts({.program = subject.program.name});
    std::erase_if(contexts, [&](const repo::StoredContext& stored) {
        return stored.context.fingerprint == subject.program.fingerprint ||
               stored.context.origin.kind == repo::Origin::Kind::imported;
    });
    keep_in_scope(contexts, subject, scope);
    return contexts;
}

} // namespace paretune::campaign
