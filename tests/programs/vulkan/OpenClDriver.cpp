// Runs a scenario from a library that looks like an OpenCL driver, as Rusticl over Zink and clvk are.

#include <cstdio>

extern "C" int runScenario(int count, char** words);

extern "C" int clIcdGetPlatformIDsKHR(char* scenario)
{
    const int status = runScenario(1, &scenario);
    std::fflush(stdout);
    return status;
}
