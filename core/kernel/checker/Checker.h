#pragma once

#include "core/kernel/findings/CheckRequest.h"

namespace leash::checker {

CheckReply answer(const CheckRequest& request);

} // namespace leash::checker
