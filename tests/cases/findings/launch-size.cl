// check: --global 100000000 --local 64 n=1000 out=1000
kernel void vast_range(global int *out, int n) { // warning
  if (get_global_id(0) < n) out[get_global_id(0)] = 1;
}

// check: --global 1024,1024 --local 1024,1024 out=1
kernel void group_too_large(global int *out) { // error
  out[0] = 1;
}

// check: --global 64 out=1e15
kernel void buffer_too_large(global int *out) { // error
  out[get_global_id(0)] = 1;
}

// check: --global 64 out=64
kernel void too_much_local_memory(global int *out) { // error
  local int tile[1 << 28];
  tile[get_local_id(0)] = 1;
  out[get_global_id(0)] = tile[get_local_id(0)];
}

// check: --global 1000000 key=777777 found=1
kernel void seeks_one_id(global uint *found, uint key) {
  if (get_global_id(0) == key) *found = 1;
}

// check: --global 10000000 out=10000
kernel void one_in_a_thousand(global uint *out) {
  if (get_global_id(0) % 1009 < 1) out[get_global_id(0) / 1009] = 1;
}

// check: --global 1000000,1000000 limit=1000 flags=1001
kernel void all_repeat_the_same_tail(global int *flags, int limit) { // warning
  long x = get_global_id(0), y = get_global_id(1);
  if (x * x + y * y <= limit) atomic_or(&flags[x * x + y * y], 1);
  for (int root = 2; root * root <= limit; root++) atomic_and(&flags[root * root], 0);
}

// check: --global 200000,20000 limit=1000 flags=1001
kernel void far_ids_wrap(global int *flags, uint limit) { // warning
  uint x = get_global_id(0) + 1, y = get_global_id(1) + 1;
  if (4 * x * x + y * y <= limit) atomic_or(&flags[x + y], 1);
}

// check: --global 10000000 first=16 total=1
kernel void all_add_to_a_total(global uint *first, global uint *total) {
  if (get_global_id(0) < 16) first[get_global_id(0)] = 1;
  atomic_add(total, get_global_id(0) % 7);
}

// check: --global 10000000 counts=2
kernel void the_rest_are_counted(global uint *counts) {
  if (get_global_id(0) < 1000) atomic_inc(&counts[0]);
  else atomic_inc(&counts[1]);
}

// check: --global 100000000 rounds=4000000000 out=100000000
kernel void would_take_hours(global uchar *out, uint rounds) { // warning
  uint h = get_global_id(0);
  for (uint i = 0; i < rounds; i++) h = h * 5 + 1;
  out[get_global_id(0)] = h;
}

// check: --global 1000000 rounds=4000000000 out=1000000
kernel void leaves_its_loop_early(global uint *out, uint rounds) {
  uint i = 0;
  for (; i < rounds; i++)
    if (i * i > get_global_id(0)) break;
  out[get_global_id(0)] = i;
}
