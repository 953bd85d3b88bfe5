// Every test program has this, so that it meets only PoCL whatever else is installed. Benchmarks use any driver.

#include <cstdlib>

namespace {

[[gnu::constructor]] void choosePocl()
{
    setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
}

} // namespace
