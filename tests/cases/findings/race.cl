// check: --global 100000 in=100000 total=1
kernel void plain_sum(global const float *in, global float *total) {
  total[0] += in[get_global_id(0)] + 1; // error
}

// check: --global 100000 in={count=100000,init="random"} bins=256
kernel void plain_histogram(global const uint *in, global uint *bins) {
  bins[in[get_global_id(0)] % 256]++; // error
}

// check: --global 100000 in={count=100000,init="random"} most=1
kernel void plain_maximum(global const float *in, global float *most) {
  float mine = in[get_global_id(0)];
  if (mine > *most) *most = mine; // error
}

// check: --global 4096 v={count=4097,init="iota"}
kernel void in_place_shift(global int *v) {
  v[get_global_id(0)] = v[get_global_id(0) + 1]; // error
}

// check: --global 4096 v=4097
kernel void in_place_shift_of_zeroes(global int *v) {
  v[get_global_id(0)] = v[get_global_id(0) + 1]; // warning
}

// check: --global 1000000 --local 64 v={count=1000000,init="iota"}
kernel void in_place_reversal(global int *v) {
  v[get_global_id(0)] = v[get_global_size(0) - 1 - get_global_id(0)]; // error
}

// check: --global 4096 --local 64 v=4096 out=4096
kernel void barrier_across_groups(global int *v, global int *out) {
  size_t i = get_global_id(0);
  v[i] = i + 1; // error
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i] = v[(i + 1) % get_global_size(0)];
}

// check: --global 4096 --local 64 v=4096 out=4096
kernel void barrier_within_groups(global int *v, global int *out) {
  size_t i = get_global_id(0);
  v[i] = i + 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i] = v[i ^ 1];
}

// check: --global 64 --local 64 out=64
kernel void wrong_fence(global int *out) {
  local int tile[64];
  tile[get_local_id(0)] = get_local_id(0); // warning
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)] = tile[63 - get_local_id(0)];
}

// check: --global 256 --local 64 out=256
kernel void scan_in_place(global int *out) {
  local int t[64];
  int l = get_local_id(0);
  t[l] = 1;
  for (int d = 1; d < 64; d *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l >= d) t[l] += t[l - d]; // error
  }
  out[get_global_id(0)] = t[l];
}

// check: --global 512,512 --local 16,16 n=512 a=262144 c=262144
kernel void tiles_without_second_barrier(global const float *a, global float *c, int n) {
  local float tile[16][16];
  int x = get_local_id(0), y = get_local_id(1);
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    tile[y][x] = a[get_global_id(1) * n + t + x]; // error
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) sum += tile[y][k];
  }
  c[get_global_id(1) * n + get_global_id(0)] = sum;
}

// check: --global 1024 --local 256 v={count=1024,init="random"} t=256
kernel void bitonic_sort(global uint *v, local uint *t) {
  int l = get_local_id(0), n = get_local_size(0);
  t[l] = v[get_global_id(0)];
  for (int k = 2; k <= n; k <<= 1)
    for (int j = k >> 1; j > 0; j >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      int other = l ^ j;
      if (other > l && (t[l] > t[other]) == !(l & k)) {
        uint kept = t[l];
        t[l] = t[other];
        t[other] = kept;
      }
    }
  barrier(CLK_LOCAL_MEM_FENCE);
  v[get_global_id(0)] = t[l];
}

// check: --global 4096 --local 64 out=1
kernel void every_group_writes(global int *out) {
  if (get_local_id(0) == 0) out[0] = get_group_id(0); // error
}

// check: --global 4096 chunk=5000 out=20480001
kernel void chunks_overlap(global int *out, int chunk) {
  int first = get_global_id(0) * chunk;
  for (int k = 0; k <= chunk; k++) out[first + k] = first; // error
}

// check: --global 4096 total=1
kernel void reset_while_counting(global int *total) {
  if (get_global_id(0) == 0) *total = 0; // error
  atomic_inc(total);
}

// check: --global 4096 total=1
kernel void float_add_by_retry(volatile global uint *total) {
  uint seen, old = *total;
  do {
    seen = old;
    old = atomic_cmpxchg(total, seen, as_uint(as_float(seen) + 1));
  } while (old != seen);
}

// check: --global 4096 total=1
kernel void retry_from_plain_read(global uint *total) {
  uint old;
  do old = *total;
  while (atomic_cmpxchg(total, old, old * 3 + 1) != old);
}

// check: --global 256 --local 64 parts=4 done=1 out=1
kernel void last_group_finishes(global int *parts, global uint *done, global int *out) {
  if (get_local_id(0) != 0) return;
  parts[get_group_id(0)] = get_group_id(0) + 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(done) == get_num_groups(0) - 1) *out = parts[0] + parts[1] + parts[2] + parts[3];
}

// check: --global 4096 v=1024
kernel void a_lane_each(global int4 *v) {
  size_t i = get_global_id(0);
  switch (i % 4) {
    case 0: v[i / 4].x = i; break;
    case 1: v[i / 4].y = i; break;
    case 2: v[i / 4].s2 = i; break;
    default: v[i / 4].hi.y = i;
  }
}

// check: --global 1000 n=1000000 marks=1000001
kernel void all_cross_out(global uchar *marks, int n) {
  int p = get_global_id(0) + 2;
  for (int k = p * p; k <= n; k += p) marks[k] = 1;
}

// check: --global 3000000 out=2000003
kernel void far_apart(global int *out) {
  out[get_global_id(0) % 2000003] = get_global_id(0); // error
}
