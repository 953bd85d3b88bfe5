// check: --global 64 n=8 out=64
kernel void counter_forgotten(global float *out, int n) {
  float sum = 0;
  int i = 0;
  while (i < n) sum += sin(sum); // error
  out[get_global_id(0)] = sum;
}

// check: --global 4 text={values=[104,105,0]} out=4
kernel void index_forgotten(global const char *text, global int *out) {
  int at = 0, length = 0;
  while (text[at] != 0) length++; // error
  out[get_global_id(0)] = length;
}

// check: --global 16 sorted={count=16,init="iota"} out=16
kernel void bisection_sticks(global const int *sorted, global int *out) {
  int low = 0, high = 15, key = get_global_id(0);
  while (low < high) { // error
    int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle; else high = middle;
  }
  out[key] = low;
}

// check: --global 4 next={values=[1,2,3,1]} out=4
kernel void list_with_a_cycle(global const int *next, global int *out) {
  int length = 0;
  for (int node = get_global_id(0); node >= 0; node = next[node], length++) { } // error
  out[get_global_id(0)] = length;
}

uint shuffled(uint *x) { *x ^= *x << 13; *x ^= *x >> 17; return *x ^= *x << 5; }

// check: --global 64 out=64
kernel void generator_seeded_with_zero(global uint *out) {
  uint seed = get_global_id(0), tries = 0;
  for (;; tries++) // error
    if (shuffled(&seed) % 4 == 1) break;
  out[get_global_id(0)] = tries;
}

// check: --global 64 --local 64 out=64
kernel void halves_down_to_zero(global int *out) {
  for (int stride = 32; stride >= 0; stride /= 2) barrier(CLK_LOCAL_MEM_FENCE); // error
  out[get_global_id(0)] = 1;
}

// check: --global 4 n=1001 out=4
kernel void steps_over_its_bound(global uint *out, uint n) {
  for (uint i = 0; i != n; i += 2) out[get_global_id(0)] ^= i; // error
}

// check: --global 4 out=4
kernel void tenths_never_make_one(global uint *out) {
  for (float x = 0; x != 1.0f; x += 0.1f) out[get_global_id(0)]++; // error
}

// check: --global 4 n=100 out=4
kernel void unsigned_is_never_negative(global uint *out, uint n) {
  // gpuleash: allow int-overflow
  for (size_t i = n; i >= 0; i--) out[get_global_id(0)] ^= i; // error
}

// check: --global 1 a=2 out=1
kernel void tolerance_too_fine(global float *out, float a) {
  float x = a;
  while (fabs(x * x - a) > 1e-9f) x = (x + a / x) / 2; // warning
  *out = x;
}

// check: --global 4 out=4
kernel void runs_until_cancelled(global uint *out) {
  while (true) out[get_global_id(0)]++; // warning
}

// check: --global 64 out=64
kernel void gives_up_in_the_end(global uint *out) {
  uint v = get_global_id(0), turns = 0;
  while (v != 1) {
    v = v % 2 ? 3 * v + 1 : v / 2;
    if (++turns == 1000) break;
  }
  out[get_global_id(0)] = turns;
}

// check: --global 4 left={count=4,fill=50}
kernel void progress_is_in_memory(global int *left) {
  bool more = true;
  while (more) more = --left[get_global_id(0)] > 0;
}

// check: --global 4 out=4
kernel void progress_is_unknown(global float *out) {
  float x = get_global_id(0);
  for (int done = 0; !done; x += 1)
    if (sin(x) > 0.9f) done = 1;
  out[get_global_id(0)] = x;
}

// check: --global 4 n=100000 out=4
kernel void meets_its_bound(global uint *out, uint n) {
  for (uint i = 0; i != n; i += 2) out[get_global_id(0)] ^= i;
}

// check: --global 64 out=64
kernel void jumps_back_for_ever(global uint *out) {
  uint v = get_global_id(0), turns = 0;
again: // error
  v = v % 2 ? 3 * v + 1 : v / 2;
  turns++;
  if (v != 1) goto again;
  out[get_global_id(0)] = turns;
}

// check: --global 4 n=9 out=4
kernel void jumps_back_without_counting(global uint *out, uint n) {
  uint i = 0;
top: // error
  if (i >= n) goto done;
  out[get_global_id(0)] += i;
  goto top;
done:
  out[get_global_id(0)]++;
}

// check: --global 4 out=4
kernel void jumps_back_until_cancelled(global uint *out) {
again: // warning
  out[get_global_id(0)]++;
  goto again;
}

// check: --global 4 n=9 left={count=4,fill=50}
kernel void jumps_back_and_ends(global int *left, int n) {
  int row = 0, column;
rows:
  column = 0;
columns:
  if (++column < 2) goto columns;
  if (++row < n) goto rows;
in_memory:
  if (--left[get_global_id(0)] > 0) goto in_memory;
}

// check: --global 4 out=4
kernel void jumps_back_and_over_a_declaration(global int *out) {
  bool has_begun = false;
again:
  if (has_begun) goto counting;
  int count = 0;
counting:
  has_begun = true;
  if (++count < 20) goto again;
  out[get_global_id(0)] = count;
}
