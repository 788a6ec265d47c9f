#include <hip/hip_runtime.h>

#include <array>
#include <new>

__global__ void pick(int *x, int index) {
  std::array<int, 2> pair = {x[0], x[1]};
  new (x) int(pair[index]);
}

// With an argument, the host reads past the end.
int main(int count, char **) {
  std::array<int, 2> pair = {};
  return pair[count];
}
