// nvcc -ptx -O3 -arch=sm_80
struct Node { const Node* next[2]; int key, payload; };
struct Query { const Node* root; const int* keys; long long* found; char scale; int count; };
__device__ __noinline__ long long descend(const Query& query, int key) {
  long long path = 0;
  for (const Node* node = query.root; node; node = node->next[key > node->key]) path = path * query.scale + node->payload;
  return path;
}
extern "C" __global__ void search(const __grid_constant__ Query query) {
  if (threadIdx.x < query.count) query.found[threadIdx.x] = descend(query, query.keys[threadIdx.x]);
}
