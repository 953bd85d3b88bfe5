#include "core/kernel/findings/EarlyFindings.h"

#include "core/base/Folders.h"
#include "core/base/Json.h"

namespace leash::earlyFindings {
namespace {

fs::path pathOf(std::uint64_t job)
{
    return folders::runtime() / ("findings-" + std::to_string(job));
}

} // namespace

void publish(std::uint64_t job, const std::vector<Finding>& findings)
{
    replaceFile(pathOf(job), dump(findings));
}

std::vector<Finding> of(std::uint64_t job)
{
    return Json::parse(tryReadFile(pathOf(job)).value_or("[]")).get<std::vector<Finding>>();
}

void withdraw(std::uint64_t job)
{
    std::error_code ignored;
    fs::remove(pathOf(job), ignored);
}

} // namespace leash::earlyFindings
