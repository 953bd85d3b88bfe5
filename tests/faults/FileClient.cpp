// gpuleash-file-client FILE: hands a file to the driver byte for byte, as most programs do, and runs its
// `k(global float *v, uint n)`.

#include <CL/opencl.hpp>

#include <fstream>
#include <iostream>

int main(int /*argc*/, char** argv)
try {
    std::ifstream file(argv[1], std::ios::binary);
    const cl::Program program(std::string(std::istreambuf_iterator<char>(file), {}));
    program.build("-I .");
    float value = 0;
    const cl::Buffer buffer(CL_MEM_COPY_HOST_PTR, sizeof value, &value);
    cl::KernelFunctor<cl::Buffer, cl_uint>(program, "k")(cl::EnqueueArgs(cl::NDRange(1)), buffer, 100);
    cl::enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
    std::cout << value << '\n';
    return 0;
} catch (const cl::Error& error) {
    std::cerr << error.what() << " failed\n";
    return 1;
}
