#define X4(x) x x x x
#define STIR h = (h ^ h >> 7) * 2654435761u;

// check: --global 1 out=1
kernel void unrolled_nest(global uint *out) {
  uint h = 1;
  __attribute__((opencl_unroll_hint))
  for (int a = 0; a < 1000; a++) { // warning
    _Pragma("unroll")
    for (int b = 1000; b > 0; b -= 2) { STIR }
  }
  *out = h;
}

// check: --global 1 out=1
kernel void unrolled_a_little(global uint *out) {
  uint h = 1;
  #pragma unroll 4
  for (int a = 0; a < 1000000; a++) {
    #pragma unroll
    for (int b = 0; b < 16; b++) { X4(STIR) }
  }
  *out = h;
}
