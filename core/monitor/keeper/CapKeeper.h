#pragma once

#include "core/cap/board/Board.h"

#include <thread>

namespace leash {

/// Reads sensors on behalf of one job, for as long as it lives: others' use of its devices for `auto`, and temperature
/// and power for the ceilings. Of the keepers of a device's jobs, one does the work. While neither `auto` nor a ceiling
/// is set, its thread sleeps and nothing is opened.
class CapKeeper {
public:
    CapKeeper(const Board& board, std::size_t seat);

private:
    void run(const std::stop_token& stop) const;

    const Board& m_board;
    std::size_t m_seat;
    std::jthread m_thread;
};

} // namespace leash
