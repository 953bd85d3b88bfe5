// check: --global 1024 --local 64 n=1000 out=1000
kernel void early_return(global int *out, int n) {
  local int tile[64];
  if (get_global_id(0) >= n) return;
  tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE); // error
  out[get_global_id(0)] = tile[0];
}

// check: --global 1024 --local 64 n=960 out=1000
kernel void whole_groups_return(global int *out, int n) {
  if (get_global_id(0) >= n) return;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = 1;
}

// check: --global 256 --local 64 out=4
kernel void inside_the_reduction(global int *out) {
  local int sums[64];
  int l = get_local_id(0);
  sums[l] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = 32; s > 0; s >>= 1)
    if (l < s) {
      sums[l] += sums[l + s];
      barrier(CLK_LOCAL_MEM_FENCE); // error
    }
  if (l == 0) out[get_group_id(0)] = sums[0];
}

// check: --global 64 --local 64 n=100000 out=64
kernel void uneven_turns(global int *out, int n) {
  for (int k = get_local_id(0); k < n; k += 64) barrier(CLK_LOCAL_MEM_FENCE); // error
  out[get_global_id(0)] = 1;
}

// check: --global 64 --local 64 n=128000 out=64
kernel void even_turns(global int *out, int n) {
  for (int k = get_local_id(0); k < n; k += 64) barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = 1;
}

// check: --global 64 --local 64 out=64
kernel void one_in_each_branch(global int *out) {
  if (get_local_id(0) % 2) barrier(CLK_LOCAL_MEM_FENCE); // error
  else barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = 1;
}

// check: --global 256 --local 64 in={count=256,init="random"} out=256
kernel void on_its_own_data(global const float *in, global int *out) {
  if (sin(in[get_global_id(0)]) > 0.5f) barrier(CLK_LOCAL_MEM_FENCE); // warning
  out[get_global_id(0)] = 1;
}

// check: --global 256 --local 64 in={count=4,init="random"} out=256
kernel void on_the_groups_data(global const float *in, global int *out) {
  if (sin(in[get_global_id(0) / 64]) > 0.5f) barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = 1;
}

// check: --global 256 --local 64 v={count=256,init="iota"}
kernel void until_nothing_changes(global int *v) {
  local int changed;
  for (;;) {
    if (get_local_id(0) == 0) changed = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (v[get_global_id(0)] > 1) {
      v[get_global_id(0)] /= 2;
      changed = 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!changed) break;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// check: --global 256 --local 64 jobs=1 out=100
kernel void persistent_groups(global int *jobs, global int *out) {
  local int job;
  while (true) {
    if (get_local_id(0) == 0) job = atomic_inc(jobs);
    barrier(CLK_LOCAL_MEM_FENCE);
    int mine = job;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (mine >= 100) return;
    atomic_add(out + mine, 1);
  }
}
