#pragma once

#include "core/kernel/findings/Conversation.h"

namespace leash::inspect {

CheckReply answer(const CheckRequest& request);

} // namespace leash::inspect
