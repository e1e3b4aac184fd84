// The runtime API's types and constants, with NVIDIA's values.
#include "error_codes.h"
#include "vector_types.h"

#define CUDART_VERSION 13000
#define CUDA_VERSION 13000

typedef cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

enum cudaMemcpyKind {
  cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual };
enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy
};
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice, cudaMemLocationTypeHost };
struct cudaMemLocation { cudaMemLocationType type; int id; };

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)0)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaCpuDeviceId (-1)

// Each attribute: its name, its number, and its field in cudaDeviceProp.
#define __WB_ATTRIBUTES(X)                                                                                      \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock) X(MaxBlockDimX, 2, maxThreadsDim[0])                             \
  X(MaxBlockDimY, 3, maxThreadsDim[1]) X(MaxBlockDimZ, 4, maxThreadsDim[2]) X(MaxGridDimX, 5, maxGridSize[0])   \
  X(MaxGridDimY, 6, maxGridSize[1]) X(MaxGridDimZ, 7, maxGridSize[2])                                           \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock) X(TotalConstantMemory, 9, totalConstMem)                     \
  X(WarpSize, 10, warpSize) X(MaxPitch, 11, memPitch) X(MaxRegistersPerBlock, 12, regsPerBlock)                 \
  X(ClockRate, 13, clockRate) X(TextureAlignment, 14, textureAlignment) X(GpuOverlap, 15, deviceOverlap)        \
  X(MultiProcessorCount, 16, multiProcessorCount) X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)            \
  X(Integrated, 18, integrated) X(CanMapHostMemory, 19, canMapHostMemory) X(ComputeMode, 20, computeMode)       \
  X(ConcurrentKernels, 31, concurrentKernels) X(EccEnabled, 32, ECCEnabled) X(PciBusId, 33, pciBusID)           \
  X(PciDeviceId, 34, pciDeviceID) X(MemoryClockRate, 36, memoryClockRate)                                       \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth) X(L2CacheSize, 38, l2CacheSize)                                   \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor) X(AsyncEngineCount, 40, asyncEngineCount)     \
  X(UnifiedAddressing, 41, unifiedAddressing) X(PciDomainId, 50, pciDomainID)                                   \
  X(ComputeCapabilityMajor, 75, major) X(ComputeCapabilityMinor, 76, minor)                                     \
  X(StreamPrioritiesSupported, 78, streamPrioritiesSupported)                                                   \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor)                                           \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor) X(ManagedMemory, 83, managedMemory)               \
  X(PageableMemoryAccess, 88, pageableMemoryAccess) X(ConcurrentManagedAccess, 89, concurrentManagedAccess)     \
  X(CooperativeLaunch, 95, cooperativeLaunch) X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)       \
  X(MaxTexture1DWidth, 21, maxTexture1D) X(MaxTexture2DWidth, 22, maxTexture2D[0])                              \
  X(MaxTexture2DHeight, 23, maxTexture2D[1]) X(MaxTexture3DWidth, 24, maxTexture3D[0])                          \
  X(MaxTexture3DHeight, 25, maxTexture3D[1]) X(MaxTexture3DDepth, 26, maxTexture3D[2])                          \
  X(SurfaceAlignment, 30, surfaceAlignment) X(TccDriver, 35, tccDriver) X(IsMultiGpuBoard, 84, isMultiGpuBoard) \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)

#define __WB_ENUMERATOR(name, number, field) cudaDevAttr##name = number,
enum cudaDeviceAttr { __WB_ATTRIBUTES(__WB_ENUMERATOR) };

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, sharedMemPerBlock, totalConstMem, memPitch, textureAlignment, sharedMemPerMultiprocessor,
      sharedMemPerBlockOptin;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], warpSize, regsPerBlock, clockRate, deviceOverlap,
      multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode, concurrentKernels,
      ECCEnabled, pciBusID, pciDeviceID, pciDomainID, memoryClockRate, memoryBusWidth, l2CacheSize,
      maxThreadsPerMultiProcessor, asyncEngineCount, unifiedAddressing, major, minor, streamPrioritiesSupported,
      regsPerMultiprocessor, managedMemory, pageableMemoryAccess, concurrentManagedAccess, cooperativeLaunch,
      maxBlocksPerMultiProcessor, maxTexture1D, maxTexture2D[2], maxTexture3D[3], surfaceAlignment, tccDriver,
      isMultiGpuBoard;
};

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};
