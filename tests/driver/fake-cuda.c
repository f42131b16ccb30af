// A stand-in for libcuda. Device memory is host memory, and kernels do nothing but leave a note of their launch.
// Tests steer it through the fake_* functions.

#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, INVALID_PTX = 218, NOT_FOUND = 500 };
enum { NOT_READY = 600, ILLEGAL_ADDRESS = 700, TOTAL_MEMORY_MIB = 8192 };

typedef uint64_t u64;
typedef uint32_t u32;
typedef struct { int pending_since; float time; } Timeline;
typedef struct { char name[64]; int dynamic_shared; } Function;
typedef struct { Function functions[8]; int count; char variable[64]; } Module;

static char note[1024], failing[64];
static int failure, fault, live, waits, hold, holds;
static u64 used;
static float now;
static __thread u64 current;

void fake_fail(const char *name, int code) { snprintf(failing, sizeof failing, "%s", name), failure = code; }
// Work queued during a hold stays unfinished until the hold ends, or something waits for it.
void fake_hold(int on) { hold = on ? ++holds : 0; }
int fake_live_handles(void) { return live; }
int fake_waits(void) { return waits; }
u64 fake_used_bytes(void) { return used; }
const char *fake_note(void) { return note; }

#define NOTE(...) snprintf(note, sizeof note, __VA_ARGS__)
#define INJECTED if (!strcmp(failing, __func__)) return failing[0] = 0, failure
#define ENTER INJECTED; if (fault) return fault; if (!current) return INVALID_CONTEXT

static void *make(size_t size) { return live++, calloc(1, size); }
static int destroy(void *object) { return live--, free(object), 0; }
static int queue(Timeline *timeline) { if (timeline) timeline->pending_since = hold; return 0; }
static int query(Timeline *timeline) { return hold && timeline->pending_since == hold ? NOT_READY : 0; }
static int wait_for_all(void) { return waits += hold != 0, hold = 0; }

int cuGetErrorName(int code, const char **name) {
  *name = code == 1 ? "CUDA_ERROR_INVALID_VALUE" : code == 2 ? "CUDA_ERROR_OUT_OF_MEMORY"
        : code == 4242 ? "CUDA_ERROR_FROM_THE_FUTURE" : NULL;
  return *name ? 0 : INVALID_VALUE;
}
int cuGetErrorString(int code, const char **text) { return *text = code == 700 ? "an illegal access" : "fake text", 0; }

int cuInit(u32 flags) { return getenv("FAKE_CUDA_INIT") ? atoi(getenv("FAKE_CUDA_INIT")) : 0; }
int cuDriverGetVersion(int *version) { return *version = 12040, 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal + 10, 0; }
int cuDeviceGetName(char *name, int length, int device) { return snprintf(name, length, "Fake %d", device - 10), 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { return *bytes = (size_t)TOTAL_MEMORY_MIB << 20, 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  static const int values[128] = {
    [1] = 1024, [2] = 1024, [3] = 1024, [4] = 64, [5] = 0x7fffffff, [6] = 65535, [7] = 65535, [8] = 49152, [9] = 65536,
    [16] = 7, [39] = 2048, [75] = 9, [81] = 233472, [82] = 65536, [95] = 1, [97] = 232448, [102] = 1, [106] = 32,
  };
  // The second device has no virtual memory management.
  return *value = attribute == 102 && device == 11 ? 0 : values[attribute], 0;
}
int cuDevicePrimaryCtxRetain(u64 *context, int device) { INJECTED; return live++, *context = device, 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { return live--, 0; }
int cuCtxSetCurrent(u64 context) { return current = context, 0; }
int cuCtxSynchronize(void) { ENTER; return wait_for_all(); }

static int charge(size_t size) {
  if (used + size > (u64)TOTAL_MEMORY_MIB << 20) return OUT_OF_MEMORY;
  return used += size, 0;
}
static void *map(void *at, size_t size, int protection) {
  return mmap(at, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
}
int cuMemAlloc_v2(char **address, size_t size) {
  ENTER;
  if (charge(size)) return OUT_OF_MEMORY;
  size_t *header = map(NULL, size + 4096, PROT_READ | PROT_WRITE);
  return *header = size, *address = (char *)header + 4096, 0;
}
int cuMemFree_v2(char *address) {
  ENTER;
  size_t size = *(size_t *)(address - 4096);
  return wait_for_all(), used -= size, munmap(address - 4096, size + 4096);
}
int cuMemGetInfo_v2(size_t *left, size_t *total) {
  return *total = (size_t)TOTAL_MEMORY_MIB << 20, *left = *total - used, 0;
}
int cuMemHostAlloc(void **address, size_t size, u32 flags) { ENTER; return *address = make(size), 0; }
int cuMemFreeHost(void *address) { ENTER; return wait_for_all(), destroy(address); }
int cuMemHostRegister_v2(void *address, size_t size, u32 flags) { ENTER; return NOTE("locked %zu", size), live++, 0; }
int cuMemHostUnregister(void *address) { ENTER; return live--, 0; }
int cuMemGetAllocationGranularity(size_t *size, const int *properties, int option) { return *size = 2 << 20, 0; }
int cuMemAddressReserve(void **address, size_t size, size_t alignment, u64 hint, u64 flags) {
  return live++, *address = map(NULL, size, PROT_NONE), 0;
}
int cuMemAddressFree(void *address, size_t size) { return live--, munmap(address, size); }
int cuMemCreate(u64 *handle, size_t size, const int *properties, u64 flags) {
  ENTER;
  if (properties[0] != 1 || properties[2] != 1 || properties[3] != (int)current) return INVALID_VALUE;
  return charge(size) ? OUT_OF_MEMORY : (live++, *handle = size, 0);
}
int cuMemRelease(u64 handle) { ENTER; return live--, 0; }
int cuMemMap(void *address, size_t size, size_t offset, u64 handle, u64 flags) { ENTER; return handle != size; }
int cuMemUnmap(void *address, size_t size) { ENTER; return used -= size, map(address, size, PROT_NONE), 0; }
int cuMemSetAccess(void *address, size_t size, const int *access, size_t count) {
  ENTER;
  return access[2] == 3 ? mprotect(address, size, PROT_READ | PROT_WRITE) : INVALID_VALUE;
}

#define COPY(name) \
  int name(void *to, const void *from, size_t size, Timeline *stream) { \
    ENTER; \
    return memcpy(to, from, size), queue(stream); \
  }
COPY(cuMemcpyHtoDAsync_v2)
COPY(cuMemcpyDtoHAsync_v2)
COPY(cuMemcpyDtoDAsync_v2)
int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) { return cuMemcpyHtoDAsync_v2(to, from, size, NULL); }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) { return cuMemcpyDtoHAsync_v2(to, from, size, NULL); }
int cuMemsetD8Async(void *to, uint8_t byte, size_t count, Timeline *stream) {
  ENTER;
  return memset(to, byte, count), queue(stream);
}
int cuMemsetD32Async(u32 *to, u32 word, size_t count, Timeline *stream) {
  ENTER;
  while (count--) *to++ = word;
  return queue(stream);
}

// "errors N" in the text fails the load with a log of N lines. An image that is no text has the kernels b and a.
int cuModuleLoadDataEx(Module **result, const char *image, u32 count, const int *keys, u64 *values) {
  ENTER;
  u64 options[16] = {[7] = 99};
  for (u32 i = 0; i < count; i++) options[keys[i]] = values[i];
  snprintf((char *)options[3], options[4], "level %d, registers %d", (int)options[7], (int)options[0]);
  const char *errors = strstr(image, "errors ");
  if (errors) {
    for (size_t line = 1, length = 0; line <= (size_t)atoi(errors + 7) && length + 80 < options[6]; line++)
      length += sprintf((char *)options[5] + length, "ptxas application ptx input, line %zu; error   : Bad\n", line);
    return INVALID_PTX;
  }
  Module *module = *result = make(sizeof(Module));
  if (image[0] == 0x7f) image = ".entry b .entry a";
  for (const char *at = image; (at = strstr(at, ".entry")) && module->count < 8; at++) {
    Function *function = &module->functions[module->count++];
    sscanf(at, ".entry %63[A-Za-z0-9_$]", function->name);
    function->dynamic_shared = 49152;
  }
  return 0;
}
int cuModuleUnload(Module *module) { ENTER; return wait_for_all(), destroy(module); }
int cuModuleGetFunctionCount(u32 *count, Module *module) { return *count = module->count, 0; }
int cuModuleEnumerateFunctions(Function **functions, u32 count, Module *module) {
  while (count--) functions[count] = &module->functions[count];
  return 0;
}
int cuModuleGetFunction(Function **function, Module *module, const char *name) {
  ENTER;
  for (int i = 0; i < module->count; i++)
    if (!strcmp(module->functions[i].name, name)) return *function = &module->functions[i], 0;
  return NOT_FOUND;
}
// Every variable but "missing" is the same 64 bytes.
int cuModuleGetGlobal_v2(void **address, size_t *size, Module *module, const char *name) {
  ENTER;
  if (size) *size = sizeof module->variable;
  return strcmp(name, "missing") ? (*address = module->variable, 0) : NOT_FOUND;
}
int cuFuncGetName(const char **name, Function *function) { return *name = function->name, 0; }
// A kernel whose parameters are not known from its text takes a u32 and a u64.
int cuFuncGetParamInfo(Function *function, size_t index, size_t *offset, size_t *size) {
  return index < 2 ? (*offset = 8 * index, *size = 4 + 4 * index, 0) : INVALID_VALUE;
}
int cuFuncGetAttribute(int *value, int attribute, Function *function) {
  return *value = attribute == 0 ? 1024 : attribute == 8 ? function->dynamic_shared : attribute, 0;
}
int cuFuncSetAttribute(Function *function, int attribute, int value) {
  if (attribute == 8) function->dynamic_shared = value;
  return 0;
}

int cuLaunchKernel(Function *function, u32 gx, u32 gy, u32 gz, u32 bx, u32 by, u32 bz, u32 shared, Timeline *stream,
                   void **parameters, void **extra) {
  ENTER;
  if (shared > (u32)function->dynamic_shared) return INVALID_VALUE;
  if (!strcmp(function->name, "a"))
    NOTE("grid %u %u %u block %u %u %u shared %u args %x %llx", gx, gy, gz, bx, by, bz, shared, *(u32 *)parameters[0],
         *(unsigned long long *)parameters[1]);
  if (!strcmp(function->name, "prints")) printf("h\xc3\xa9llo %u\n", gx);
  if (!strcmp(function->name, "faults")) fault = ILLEGAL_ADDRESS;
  if (!strcmp(function->name, "hangs")) pause();
  if (!strcmp(function->name, "crashes")) raise(SIGKILL);
  return now += 1.5f, queue(stream);
}
int cuLaunchKernelEx(const u32 *config, Function *function, void **parameters, void **extra) {
  const u32 *c = config, *attribute = *(u32 **)(config + 10);
  int result = cuLaunchKernel(function, c[0], c[1], c[2], c[3], c[4], c[5], c[6], *(Timeline **)(c + 8), parameters, 0);
  for (u32 i = 0; i < config[12]; i++, attribute += 18)
    sprintf(note + strlen(note), " attribute %u: %u %u %u", attribute[0], attribute[2], attribute[3], attribute[4]);
  return result;
}

int cuStreamCreate(Timeline **stream, u32 flags) { ENTER; return *stream = make(sizeof(Timeline)), 0; }
int cuStreamDestroy_v2(Timeline *stream) { ENTER; return destroy(stream); }
int cuStreamQuery(Timeline *stream) { ENTER; return query(stream); }
int cuStreamSynchronize(Timeline *stream) { ENTER; return wait_for_all(); }
int cuStreamWaitEvent(Timeline *stream, Timeline *event, u32 flags) { ENTER; return query(event) ? queue(stream) : 0; }
int cuEventCreate(Timeline **event, u32 flags) { ENTER; return *event = make(sizeof(Timeline)), 0; }
int cuEventDestroy_v2(Timeline *event) { ENTER; return destroy(event); }
int cuEventRecord(Timeline *event, Timeline *stream) { ENTER; return event->time = now, queue(event); }
int cuEventQuery(Timeline *event) { ENTER; return query(event); }
int cuEventSynchronize(Timeline *event) { ENTER; return wait_for_all(); }
int cuEventElapsedTime(float *ms, Timeline *start, Timeline *end) {
  ENTER;
  return *ms = end->time - start->time, query(end);
}

int cuArray3DCreate_v2(void **array, const u64 *d) {
  ENTER;
  return *array = make(16 * d[0] * (d[1] + 1) * (d[2] + 1)), 0;
}
int cuArrayDestroy(void *array) { ENTER; return destroy(array); }
int cuMemcpy3D_v2(const u64 *c) {
  ENTER;
  return memcpy((void *)c[c[15] == 3 ? 18 : 17], (void *)c[c[4] == 3 ? 7 : 6], c[22] * c[23] * c[24]), 0;
}
int cuTexObjectCreate(void **object, const int *resource, const int *t, const void *view) {
  ENTER;
  NOTE("resource %d address %d %d %d filter %d flags %d", resource[0], t[0], t[1], t[2], t[3], t[4]);
  return *object = make(1), 0;
}
int cuSurfObjectCreate(void **object, const int *resource) { ENTER; return *object = make(1), 0; }
int cuTexObjectDestroy(void *object) { ENTER; return destroy(object); }
int cuSurfObjectDestroy(void *object) { ENTER; return destroy(object); }
int cuModuleGetTexRef(u64 *reference, Module *module, const char *name) {
  return strcmp(name, "missing") ? (*reference = 1, 0) : NOT_FOUND;
}
int cuModuleGetSurfRef(u64 *reference, Module *module, const char *name) { return *reference = 2, 0; }
int cuTexRefSetAddress_v2(size_t *offset, u64 reference, u64 address, size_t size) { return *offset = address % 512, 0; }
int cuTexRefSetArray(u64 reference, void *array, u32 flags) { return 0; }
int cuTexRefSetFormat(u64 reference, int format, int channels) { return NOTE("format %d x %d", format, channels), 0; }
int cuTexRefSetAddressMode(u64 reference, int axis, int mode) { return 0; }
int cuTexRefSetFilterMode(u64 reference, int mode) {
  return sprintf(note + strlen(note), " filter %d", mode), 0;
}
int cuTexRefSetFlags(u64 reference, u32 flags) { return 0; }
int cuSurfRefSetArray(u64 reference, void *array, u32 flags) { return 0; }
