#pragma once

#include "support/error.hpp"

namespace paretune::repo {

/// A result that no measurement can have given. Whoever knows where it came from adds that.
class BadResult : public RunError {
public:
    using RunError::RunError;
};

} // namespace paretune::repo
