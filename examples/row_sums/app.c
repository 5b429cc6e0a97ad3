/* Sums the rows of a matrix on the first OpenCL device, with the kernel that the exported header picks for its shape.
 *
 *     paretune learn . --active 6 --range columns=4,16,50,64,256,1000,4096
 *     paretune export . --format header -o row_sums.h
 *     cc app.c -o app -lOpenCL && ./app row_sums.cl 1024 1000
 */

#define CL_TARGET_OPENCL_VERSION 120

#include "row_sums.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int holds, const char* complaint) {
    if (!holds) {
        fprintf(stderr, "app: %s\n", complaint);
        exit(1);
    }
}

static cl_kernel build_kernel(cl_context context, const char* path, const char* options) {
    static char source[65536];
    FILE* file = fopen(path, "rb");
    require(file != NULL && fread(source, 1, sizeof source - 1, file) > 0, "cannot read the kernel's source");
    fclose(file);
    const char* text = source;
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, options, NULL, NULL) == CL_SUCCESS, "the kernel does not build");
    cl_kernel kernel = clCreateKernel(program, "row_sums", NULL);
    clReleaseProgram(program);
    return kernel;
}

int main(int argc, char** argv) {
    const long rows = argc == 4 ? atol(argv[2]) : 0;
    const long columns = argc == 4 ? atol(argv[3]) : 0;
    require(rows > 0 && columns > 0 && columns <= 1 << 20 && rows <= (1 << 28) / columns,
            "usage: app row_sums.cl ROWS COLUMNS, with up to 2^20 columns and 2^28 numbers");

    cl_platform_id platform;
    cl_device_id device;
    char name[1024];
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS &&
                clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL) == CL_SUCCESS,
            "there is no OpenCL device");

    /* All that the header asks of an application. */
    const row_sums_inputs inputs = {.rows = (double)rows, .columns = (double)columns};
    const row_sums_config* config = row_sums_select(name, &inputs);
    char options[256];
    require(row_sums_options(config, &inputs, options, sizeof options), "no configuration suits this shape");

    const size_t count = (size_t)(rows * columns);
    float* matrix = malloc(count * sizeof(float));
    float* sums = malloc((size_t)rows * sizeof(float));
    require(matrix != NULL && sums != NULL, "out of memory");
    for (size_t at = 0; at < count; ++at) {
        matrix[at] = (float)(at % 7);
    }

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = build_kernel(context, argv[1], options);
    cl_mem input = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(float), matrix, NULL);
    cl_mem output = clCreateBuffer(context, CL_MEM_WRITE_ONLY, (size_t)rows * sizeof(float), NULL, NULL);
    const cl_int width = (cl_int)columns;
    const size_t local = (size_t)config->TEAM;
    const size_t global = (size_t)rows * local;
    require(clSetKernelArg(kernel, 0, sizeof input, &input) == CL_SUCCESS &&
                clSetKernelArg(kernel, 1, sizeof output, &output) == CL_SUCCESS &&
                clSetKernelArg(kernel, 2, sizeof width, &width) == CL_SUCCESS &&
                clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL) == CL_SUCCESS &&
                clEnqueueReadBuffer(queue, output, CL_TRUE, 0, (size_t)rows * sizeof(float), sums, 0, NULL, NULL) ==
                    CL_SUCCESS,
            "the kernel does not run");

    double total = 0;
    for (long row = 0; row < rows; ++row) {
        total += sums[row];
    }
    printf("%s on %s: the sums add up to %.0f\n", config->name, name, total);

    clReleaseMemObject(output);
    clReleaseMemObject(input);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    free(sums);
    free(matrix);
    return 0;
}
