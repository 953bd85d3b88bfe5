// check: --global 64 n=1000000 in=16 out=64
kernel void long_sum(global float *out, global const float *in, int n) {
  float sum;
  for (int i = 0; i < n; i++) sum += in[i % 16]; // error
  out[get_global_id(0)] = sum;
}

// check: --global 64 n=1000000 in=16 out=64
kernel void long_sum_of_vectors(global float4 *out, global const float4 *in, int n) {
  float4 sums[2];
  for (int i = 0; i < n; i++) sums[i % 2] = sums[i % 2] + in[i % 16]; // error
  out[get_global_id(0)] = sums[1];
}

// check: --global 64 in={count=64,init="iota"} out=64
kernel void set_on_one_side(global int *out, global const int *in) {
  int sign;
  if (in[get_global_id(0)] > 0) sign = 1;
  out[get_global_id(0)] = sign; // error
}

// check: --global 64 in=64 out=64
kernel void counted_under_unknown_data(global int *out, global const float *in) {
  int hits;
  for (int i = 0; i < 8; i++)
    if (sin(in[i]) > 0) hits++; // error
  out[get_global_id(0)] = hits;
}

// check: --global 64 out=64
kernel void array_set_in_part(global int *out) {
  int table[8];
  for (int i = 0; i < 7; i++) table[i] = i;
  out[get_global_id(0)] = table[get_global_id(0) % 8]; // error
}

// check: --global 64 in=64 out=64
kernel void running_maximum(global float *out, global const float *in) {
  float best;
  for (int i = 0; i < 64; i++) best = fmax(best, in[i]); // error
  out[get_global_id(0)] = best;
}

// check: --global 64 out=64
kernel void as_an_index(global int *out) {
  int at;
  out[at & 63] = 1; // error
}

typedef struct { uint state, stride; } Generator;
uint draw(Generator *g) { return g->state += g->stride; } // error: field_through_a_pointer

// check: --global 64 out=64
kernel void field_through_a_pointer(global uint *out) {
  Generator g;
  g.stride = 7;
  out[get_global_id(0)] = draw(&g);
}

// check: --global 64 out=64
kernel void one_lane_is_stored_unset(global float4 *out) {
  float4 colour;
  colour.xyz = 1;
  out[get_global_id(0)] = colour; // warning
}

// check: --global 256 --local 64 in={count=256,init="random"} bins=64
kernel void histogram_never_cleared(global const uchar *in, global uint *bins) {
  local uint counts[64];
  atomic_inc(&counts[in[get_global_id(0)] % 64]); // error
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}

// check: --global 256 --local 64 in={count=256,init="random"} bins=256 counts=256
kernel void histogram_cleared_in_part(global const uchar *in, global uint *bins, local uint *counts) {
  counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counts[in[get_global_id(0)]]); // error
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}

// check: --global 1024 --local 64 n=1000 in=1000 out=16
kernel void last_tile_is_short(global const float *in, global float *out, int n) {
  local float tile[64];
  int l = get_local_id(0);
  if (get_global_id(0) < n) tile[l] = in[get_global_id(0)];
  for (int half_way = 32; half_way > 0; half_way /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < half_way) tile[l] += tile[l + half_way]; // error
  }
  if (l == 0) out[get_group_id(0)] = tile[0];
}

// check: --global 128 --local 64 n=100000 in=64 out=128
kernel void local_sum_in_a_long_loop(global const float *in, global float *out, int n) {
  local float sums[64];
  for (int i = 0; i < n; i++) sums[get_local_id(0)] += in[i % 64]; // warning
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = sums[63 - get_local_id(0)];
}

// check: --global 1024 --local 64 n=1000 in=1000 out=1000
kernel void scan_drops_its_tail(global const int *in, global int *out, int n) {
  local int tile[64];
  int l = get_local_id(0), g = get_global_id(0);
  if (g < n) tile[l] = in[g];
  for (int back = 1; back < 64; back *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int earlier = l >= back ? tile[l - back] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[l] += earlier;
  }
  if (g < n) out[g] = tile[l];
}

// check: --global 128 --local 64 in=128 out=128
kernel void filled_by_a_copy(global const float *in, global float *out) {
  local float tile[64];
  event_t copied = async_work_group_copy(tile, in + 64 * get_group_id(0), 64, 0);
  wait_group_events(1, &copied);
  out[get_global_id(0)] = tile[63 - get_local_id(0)];
}

// check: --global 128 --local 64 out=128
kernel void set_by_the_last_work_item(global int *out) {
  local int total;
  if (get_local_id(0) == 63) atomic_xchg(&total, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&total);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = total;
}

// check: --global 64 n=50 in=50 out=50
kernel void spare_work_items_and_lanes(global const float *in, global float *out, int n) {
  float4 v;
  if (get_global_id(0) < n) v.xyz = in[get_global_id(0)];
  v = fmax(v * 2, 0.0f);
  if (get_global_id(0) < n) out[get_global_id(0)] = v.x + v.z;
}

// check: --global 4 in={count=4,init="iota"} out=4
kernel void filled_byte_by_byte(global const uchar *in, global uint *out) {
  uint word;
  for (int i = 0; i < 4; i++) word = word << 8 | in[i];
  out[get_global_id(0)] = word;
}

// check: --global 4 n=100000 out=4
kernel void set_late_or_by_a_builtin(global float *out, int n) {
  int found;
  for (int i = 0; i < n; i++) found = i == n / 2 ? i : found;
  float cosine, either;
  if (sincos(1.0f, &cosine) > 0) either = 1; else either = 2;
  out[get_global_id(0)] = found + cosine + either;
}

int sign_of(int x) {
  if (x > 0) return 1;
  if (x < 0) return -1;
}

// check: --global 4 out=4
kernel void function_ends_without_a_value(global int *out) {
  out[get_global_id(0)] = sign_of(get_global_id(0)); // error
}

// check: --global 4 out=4
kernel void missing_value_is_not_reached_or_dropped(global int *out) {
  sign_of(0);
  out[get_global_id(0)] = sign_of(get_global_id(0) + 1) + sign_of((int)(9 * sin(1.0f + out[get_global_id(0)])));
}

int root_of(int square, int most) {
  for (int i = 0; i < most; i++)
    if (i * i == square) return i;
}

int steps_to_one(uint v) {
  for (int steps = 0;; steps++, v = v % 2 ? 3 * v + 1 : v / 2)
    if (v == 1) return steps;
}

// check: --global 4 n=40000 out=4
kernel void returns_from_the_middle_of_a_long_loop(global int *out, int n) {
  out[get_global_id(0)] = root_of(400000000, n) + steps_to_one(27 + n);
}
