// check: --global 1048576 --local 64 n=1000000 out=1000000
kernel void guard_off_by_one(global int *out, int n) {
  int i = get_global_id(0);
  if (i <= n) out[i] = 1; // error
}

// check: --global 1048576 --local 64 n=1500000 out=1500000
kernel void derived_guard_off_by_one(global int *out, int n) {
  int i = 3 * get_global_id(0);
  if (i > n) return;
  out[i] = 1; // error
}

// check: --global 4096 --local 64 n=4096 in=4096 out=4096
kernel void stencil(global const float *in, global float *out, int n) {
  int i = get_global_id(0);
  if (i < n - 1)
    out[i] = in[i - 1] + in[i + 1]; // error
}

// check: --global 1024,768 --local 16,16 w=1000 h=750 out=750000
kernel void one_dimension_unguarded(global float *out, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < w) out[y * w + x] = 1; // error
}

// check: --global 1024,768 --local 16,16 w=1000 h=750 in=750000 out=750000
kernel void clamped_blur(global const float *in, global float *out, int w, int h) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (p.x >= w || p.y >= h) return;
  float sum = 0;
  for (int dy = -9; dy <= 9; dy++)
    for (int dx = -9; dx <= 9; dx++) {
      int2 q = clamp(p + (int2)(dx, dy), (int2)0, (int2)(w - 1, h - 1));
      sum += in[q.y * w + q.x];
    }
  out[p.y * w + p.x] = sum;
}

// check: --global 256 --local 64 n=5000000 in=5000000 out=256
kernel void last_turn(global const float *in, global float *out, int n) {
  float sum = 0;
  for (int k = 0; k <= n; k++) sum = fmax(sum, in[k]); // error
  out[get_global_id(0)] = sum;
}

// check: --global 4096 --local 64 n=5000001 v=5000001
kernel void grid_stride(global float *v, uint n) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) v[i] *= 2;
}

// check: --global 64 --local 64 n=5000000 in=1000000 out=64
kernel void leaves_early(global const int *in, global int *out, int n) {
  int k = 0;
  for (; k < n; k++) {
    if (k == 999999) break;
    out[get_global_id(0)] ^= in[k];
  }
}

// check: --global 64 --local 64 n=100000 v=6400000
kernel void walking_pointer(global int *v, int n) {
  global int *p = v + get_global_id(0) * n;
  while (n--) *++p = 1; // error
}

// check: --global 512 --local 128 out=512
kernel void tile_too_small(global int *out) {
  local int tile[64];
  tile[get_local_id(0)] = 1; // error
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[0];
}

// check: --global 64 out=64
kernel void private_array(global int *out) {
  int window[8];
  for (int k = 0; k <= 8; k++) window[k] = k; // error
  out[get_global_id(0)] = window[3];
}

// check: --global 256 in=1022 out=256
kernel void vector_load(global const float *in, global float4 *out) {
  out[get_global_id(0)] = vload4(get_global_id(0), in); // error
}

// check: --global 1024 in={count=1024,init="random"} bins=255
kernel void index_from_data(global const uchar *in, global uint *bins) {
  atomic_inc(&bins[in[get_global_id(0)]]); // error
}

// check: --global 1024 count={values=[1000]} out=1000
kernel void size_from_data(global const int *count, global int *out) {
  if (get_global_id(0) < *count) out[get_global_id(0)] = 1;
}

// check: --global 1024 next=1 out=10
kernel void place_from_atomic(global uint *next, global int *out) {
  uint at = atomic_inc(next);
  if (at < 10) out[at] = get_global_id(0);
}

typedef struct { float3 at; int kind; } Body;
int kind_after(global const Body *bodies, int i) { return bodies[i + 1].kind; } // error: in_a_helper

// check: --global 64 bodies=64 out=64
kernel void in_a_helper(global const Body *bodies, global int *out) {
  out[get_global_id(0)] = kind_after(bodies, get_global_id(0));
}

// check: --global 1024 out=1000
kernel void silenced(global int *out) {
  // gpuleash: allow out-of-bounds
  out[get_global_id(0)] = 1;
}
