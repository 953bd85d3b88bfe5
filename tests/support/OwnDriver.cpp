// Every test program has this, so that it meets only PoCL and lavapipe whatever else is installed. Benchmarks use any
// driver.

#include <cstdlib>

namespace {

[[gnu::constructor]] void chooseDrivers()
{
    setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
    setenv("VK_ICD_FILENAMES", GPULEASH_LAVAPIPE, 1);
}

} // namespace
