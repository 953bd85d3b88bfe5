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
