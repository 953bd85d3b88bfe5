#pragma once

#include "core/check/Conversation.h"

namespace leash::inspect {

CheckReply answer(const CheckRequest& request);

} // namespace leash::inspect
