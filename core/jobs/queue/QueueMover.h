#pragma once

#include "core/cap/board/Seat.h"

#include <thread>

namespace leash {

/// For as long as it lasts, starts the next job in the queue if this one is a wrapped program that has fallen idle.
/// The program's supervisor cannot do that: it would adopt the new job's worker as one of the program's orphans.
class QueueMover {
public:
    explicit QueueMover(JobId job);

private:
    std::jthread m_thread;
};

} // namespace leash
