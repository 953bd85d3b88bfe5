// check: --global 64 --local 64 v=64
kernel void only_local(global float *v) { // warning
  local float tile[64];
  tile[get_local_id(0)] = 2 * v[get_global_id(0)];
}

void scale(float x) { x *= 2; }

// check: --global 64 v=64
kernel void by_value(global float *v) { // warning
  scale(v[get_global_id(0)]);
}

// check: --global 64 rounds=0 v=64
kernel void never_reached(global float *v, int rounds) { // warning
  for (int k = 0; k < rounds; k++) v[get_global_id(0)] += 1;
}

// check: --global 1000000 key=77 found=1
kernel void rarely_stores(global uint *found, uint key) {
  uint h = get_global_id(0) * 2654435761u;
  if (h == key) *found = 1;
}

// check: --global 1
kernel void prints() {
  printf("hello\n");
}

// check: --global 100000 n=0 v=100000
kernel void all_guarded_out(global float *v, int n) { // warning
  if (get_global_id(0) < n) v[get_global_id(0)] = 1;
}
