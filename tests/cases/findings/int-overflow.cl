// check: --global 60000,60000 --local 8,8 w=60000 out=1
kernel void linear_index(global uint *out, int w) {
  int x = get_global_id(0), y = get_global_id(1);
  int cell = y * w + x; // error
  atomic_max(out, cell);
}

// check: --global 3000000000 --local 64 out=1
kernel void id_in_int(global uint *out) {
  int i = get_global_id(0); // error
  atomic_max(out, i);
}

// check: --global 3000000000 --local 64 out=1
kernel void id_in_uint(global uint *out) {
  uint i = get_global_id(0);
  atomic_max(out, i);
}

// check: --global 8192 pitch=1000000 out=8192
kernel void widened_too_late(global ulong *out, uint pitch) {
  uint row = get_global_id(0);
  ulong at = row * pitch + 1; // warning
  out[row] = at;
}

// check: --global 8192 pitch=1000000 out=8192
kernel void widened_in_time(global long *out, int pitch) {
  int row = get_global_id(0);
  out[row] = (long)row * pitch;
}

// check: --global 8192 out=8192
kernel void unsigned_hash(global ulong *out) {
  uint h = get_global_id(0);
  h = h * 747796405u + 2891336453u;
  for (int k = 0; k < 100; k++) h = h * 31 + k;
  out[get_global_id(0)] = h;
}

// check: --global 64 out=64
kernel void signed_hash(global int *out) {
  int h = get_global_id(0);
  out[get_global_id(0)] = h * 1103515245 + 12345; // warning
}

// check: --global 64 n=3000000000 out=64
kernel void counter_too_narrow(global uint *out, long n) {
  uint h = 0;
  for (int k = 0; k < n; k++) h ^= k; // error
  out[get_global_id(0)] = h;
}

// check: --global 64 n=300 out=64
kernel void byte_counter(global uint *out, int n) {
  uint h = 0;
  // gpuleash: allow endless-loop
  for (uchar k = 0; k < n; k++) h ^= k; // warning
  out[get_global_id(0)] = h;
}

// check: --global 64 n=100000 out=64
kernel void square_in_loop(global long *out, int n) {
  long most = 0;
  for (int k = 0; k < n; k++) most = max(most, (long)(k * k)); // error
  out[get_global_id(0)] = most;
}

// check: --global 64 n=1000000 out=64
kernel void long_sum(global int *out, int n) {
  int sum = 0;
  for (int k = 0; k < n; k++) sum += k; // warning
  out[get_global_id(0)] = sum;
}

// check: --global 64 n=60000 out=64
kernel void sum_that_fits(global int *out, int n) {
  int sum = 0;
  for (int k = 0; k < n; k++) sum += k;
  out[get_global_id(0)] = sum;
}

// check: --global 20 out=20
kernel void factorial(global int *out) {
  int product = 1;
  for (int k = 2; k <= get_global_id(0); k++) product *= k; // error
  out[get_global_id(0)] = product;
}

// check: --global 64 out=64
kernel void bit_of_a_long(global ulong *out) {
  out[get_global_id(0)] = 1u << get_global_id(0); // warning
}

// check: --global 1 w=70000 h=70000 out=1
kernel void product_of_sizes(global ulong *out, uint w, uint h) {
  *out = w * h; // warning
}

// check: --global 20000000 out=20000000
kernel void id_beyond_24_bits(global int *out) {
  int i = get_global_id(0);
  out[i] = mul24(i, 3); // error
}

// check: --global 4 pitch=16777216 out=4
kernel void pitch_beyond_24_bits(global uint *out, uint pitch) {
  out[get_global_id(0)] = mad24((uint)get_global_id(0), pitch, 1u); // error
}

// check: --global 4 pitch=16777215 out=4
kernel void just_within_24_bits(global uint *out, uint pitch) {
  out[get_global_id(0)] = mad24((uint)get_global_id(0), pitch, 1u << 30) + mul24(-8388608, 2);
}
