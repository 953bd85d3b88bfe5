#pragma once

#include "core/jobs/queue/Jobs.h"

namespace leash {

struct ProgramOutcome {
    JobRecord record; // with its report
    Ending ending;    // of the program itself
};

/// The message of a report whose program has failed.
std::string describeFailure(const Ending& ending);

/// Runs a job that is a wrapped program, from its start to its report. This process loads no driver: it gathers what
/// the layer says in each of the program's processes, and stops them if the job is cancelled or times out.
ProgramOutcome superviseProgram(Board& board, Jobs& jobs, const JobRecord& record, std::size_t seat);

} // namespace leash
