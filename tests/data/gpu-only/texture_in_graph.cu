#include <cstdio>

__global__ void sample(cudaTextureObject_t texture, float *out) { out[threadIdx.x] += tex1Dfetch<float>(texture, threadIdx.x); }

int main() {
  float values[4] = {1, 2, 3, 4}, *in, *out;
  cudaMalloc(&in, sizeof values);
  cudaMalloc(&out, sizeof values);
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof values);
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {in, cudaCreateChannelDesc<float>(), sizeof values};
  cudaTextureDesc reading = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  sample<<<1, 4, 0, stream>>>(texture, out);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  for (int i = 0; i < 3; i++) cudaGraphLaunch(ready, stream);
  cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
  printf("%g\n", values[3]);
  cudaStreamEndCapture(stream, &graph);  // <- unread-error
}
