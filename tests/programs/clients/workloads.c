/* A plain OpenCL program, as a user would write one. It prints a result, and on standard error its time in seconds.
 *
 *   gpuleash-workloads chain ITEMS ROUNDS LAUNCHES   the sine chain, read back at the end
 *   gpuleash-workloads reads ITEMS ROUNDS LAUNCHES   the same, with a blocking read after each launch
 *   gpuleash-workloads tiny  ITEMS 0      LAUNCHES   a stream of kernels without a loop
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char* source = "kernel void chain(global float *v, uint rounds) {\n"
                            "    size_t id = get_global_id(0);\n"
                            "    for (uint i = 0; i < rounds; i++)\n"
                            "        v[id] = sin(v[id]);\n"
                            "}\n"
                            "kernel void tiny(global float *v, uint rounds) { v[get_global_id(0)] += 1; }\n";

static void check(cl_int error)
{
    if (error != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", error);
        exit(1);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static cl_device_id firstGpuOrOtherDevice(void)
{
    cl_platform_id platforms[8];
    cl_uint count = 0;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(8, platforms, &count));
    for (cl_uint i = 0; i < 2 * count && !device; i++)
        clGetDeviceIDs(platforms[i % count], i < count ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return device;
}

int main(int argc, char** argv)
{
    if (argc != 5)
        return 2;
    const size_t items = strtoul(argv[2], NULL, 10);
    const cl_uint rounds = strtoul(argv[3], NULL, 10);
    const unsigned long launches = strtoul(argv[4], NULL, 10);
    const int readsEach = strcmp(argv[1], "reads") == 0;

    cl_int error = CL_SUCCESS;
    cl_device_id device = firstGpuOrOtherDevice();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, strcmp(argv[1], "tiny") == 0 ? "tiny" : "chain", NULL);

    float* values = malloc(items * sizeof(float));
    for (size_t i = 0; i < items; i++)
        values[i] = (float)(i + 1);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, items * sizeof(float), NULL, NULL);
    check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, items * sizeof(float), values, 0, NULL, NULL));
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    check(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));

    const size_t group = items < 256 ? items : 256;
    const double start = now();
    for (unsigned long i = 0; i < launches; i++) {
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
        if (readsEach)
            check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(float), values, 0, NULL, NULL));
    }
    check(clFinish(queue));
    fprintf(stderr, "%.6f\n", now() - start);

    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, items * sizeof(float), values, 0, NULL, NULL));
    unsigned long hash = 0;
    for (size_t i = 0; i < items * sizeof(float); i++)
        hash = hash * 1099511628211UL + ((const unsigned char*)values)[i];
    printf("%.7f %016lx\n", values[0], hash);
    free(values);
    return 0;
}
