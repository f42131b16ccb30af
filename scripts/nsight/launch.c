/* Launches one warp of the kernel `probe` in a cubin: the whole of what Nsight Compute has to watch. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name, ...)                                  \
  do {                                                   \
    int status = ((int (*)())dlsym(cuda, name))(__VA_ARGS__); \
    if (status) {                                        \
      fprintf(stderr, "%s gave %d\n", name, status);     \
      exit(1);                                           \
    }                                                    \
  } while (0)

int main(int argc, char **argv) {
  void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *context, *module, *kernel;
  if (argc != 2 || !cuda) {
    fputs("usage: launch CUBIN, on a machine with the CUDA driver\n", stderr);
    return 1;
  }
  CALL("cuInit", 0);
  CALL("cuDevicePrimaryCtxRetain", &context, 0);
  CALL("cuCtxSetCurrent", context);
  CALL("cuModuleLoad", &module, argv[1]);
  CALL("cuModuleGetFunction", &kernel, module, "probe");
  CALL("cuLaunchKernel", kernel, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, NULL);
  CALL("cuCtxSynchronize");
  return 0;
}
