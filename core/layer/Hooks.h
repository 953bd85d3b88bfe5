#pragma once

#include "core/layer/Driver.h"

/// Each of these puts its own functions into the layer's dispatch table.
namespace leash::layer {

void hookPrograms(cl_icd_dispatch& table);
void hookKernels(cl_icd_dispatch& table);
void hookQueues(cl_icd_dispatch& table);
void hookEvents(cl_icd_dispatch& table);

/// Whether a queue has profiling only because we asked for it.
bool hidesProfiling(cl_command_queue queue);

} // namespace leash::layer
