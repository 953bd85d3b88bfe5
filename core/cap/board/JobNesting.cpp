#include "core/cap/board/JobNesting.h"

#include "core/cap/board/CapJson.h"

namespace leash {

void to_json(Json& json, const OuterJob& job)
{
    json = {{"id", job.id}, {"cap", job.cap}};
}

void from_json(const Json& json, OuterJob& job)
{
    json.at("id").get_to(job.id);
    json.at("cap").get_to(job.cap);
}

JobNesting JobNesting::ofThisProcess()
{
    auto environment = currentEnvironment();
    if (!environment.contains("GPULEASH_RUN_JOBS"))
        return {};
    return {environment["GPULEASH_RUN_BOARD"], Json::parse(environment["GPULEASH_RUN_JOBS"])};
}

void JobNesting::addTo(Environment& environment) const
{
    environment["GPULEASH_RUN_BOARD"] = boardFolder;
    environment["GPULEASH_RUN_JOBS"] = dump(jobs);
}

} // namespace leash
