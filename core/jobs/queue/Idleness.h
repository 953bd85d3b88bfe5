#pragma once

#include "core/cap/board/Board.h"

namespace leash {

/// Whether the wrapped program in this seat has had no use for any device in the last few seconds. One that waits for
/// the cap, builds, or is still loading is not idle.
bool isProgramIdle(const Board& board, const Seat& seat, Instant now);

} // namespace leash
