#include "core/layer/ProgramBuild.h"

#include "core/layer/Session.h"

#include <unistd.h>

namespace leash::layer {

cl_int reportedBuild(const char* options, const std::function<cl_int()>& build)
{
    const auto number = static_cast<std::uint64_t>(gettid());
    const auto start = Clock::now();
    session().report({.buildBegun = number});
    const auto result = build();
    const auto outcome = result == CL_SUCCESS ? BuildReport::Outcome::Ok : BuildReport::Outcome::Error;
    session().report({.buildEnded = number, .builds = {{options ? options : "", outcome, Clock::now() - start}}});
    return result;
}

} // namespace leash::layer
