#pragma once

#include "core/programs/opencl/Driver.h"

/// Each of these puts its own functions into the layer's dispatch table.
namespace leash::layer {

void hookPrograms(cl_icd_dispatch& table);
void hookBuilds(cl_icd_dispatch& table);
void hookKernels(cl_icd_dispatch& table);
void hookQueues(cl_icd_dispatch& table);
void hookEvents(cl_icd_dispatch& table);

struct WrappedProgram;
std::shared_ptr<WrappedProgram> addProgram(cl_program handle, cl_context context);

/// The program that has been built for this one: its stand-in, or else itself.
cl_program builtFor(cl_program handle);

/// Whether a queue has profiling only because we asked for it.
bool hidesProfiling(cl_command_queue queue);

} // namespace leash::layer
