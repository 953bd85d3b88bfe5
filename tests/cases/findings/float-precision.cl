// check: --global 20000000 --local 64 out=20000000
kernel void through_a_variable(global float *out) {
  float place = get_global_id(0); // error
  out[get_global_id(0)] = place;
}

// check: --global 5000,5000 --local 8,8 out=25000000
kernel void linear_id(global float *out) {
  int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = convert_float(i); // error
}

// check: --global 20000000 --local 64 out=20000000
kernel void in_a_formula(global float *out) {
  out[get_global_id(0)] = sin(get_global_id(0) * 0.001f); // warning
}

// check: --global 20000000 --local 64 out=20000000
kernel void random_fraction(global float *out) {
  uint h = get_global_id(0) * 1664525u + 1013904223u;
  out[get_global_id(0)] = (float)h / 4294967296.0f;
}

// check: --global 20000000 --local 64 out=20000000
kernel void small_remainder(global float *out) {
  out[get_global_id(0)] = get_global_id(0) % 1000;
}

// check: --global 4 n=6000 out=4
kernel void nested_count(global float *out, int n) {
  float count = 0;
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++) count = count + 1; // warning
  out[get_global_id(0)] = count;
}

// check: --global 4 n=6000 out=4
kernel void in_blocks(global float *out, int n) {
  float total = 0;
  for (int a = 0; a < n; a++) {
    float part = 0;
    for (int b = 0; b < n; b++) part += 1;
    total += part;
  }
  out[get_global_id(0)] = total;
}

// check: --global 1 n=10000000 out=1
kernel void tenths(global float *out, int n) {
  for (int k = 0; k < n; k++) out[0] += 0.1f; // warning
}

// check: --global 1 n=40000000 in={count=1000,init="random"} out=1
kernel void sum_of_data(global const float *in, global float *out, int n) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += in[k % 1000]; // warning
  out[0] = sum;
}

// check: --global 1 n=40000000 out=1
kernel void compensated(global float *out, int n) {
  float sum = 0, carry = 0;
  for (int k = 0; k < n; k++) {
    float term = 0.1f - carry, next = sum + term;
    carry = (next - sum) - term;
    sum = next;
  }
  out[0] = sum;
}

// check: --global 1 n=40000000 v=40000000
kernel void each_element_once(global float *v, int n) {
  for (int k = 0; k < n; k++) v[k] += 1;
}

// check: --global 1 end=1e8 out=1
kernel void float_counter(global uint *out, float end) {
  for (float x = 0; x < end; x += 1) out[0] ^= 1; // warning
}

// check: --global 64 first=100000000 out=64
kernel void from_a_base(global float *out, uint first) {
  out[get_global_id(0)] = first + get_global_id(0); // error
}

// check: --global 10000 out=10000
kernel void squares(global float *out) {
  out[get_global_id(0)] = get_global_id(0) * get_global_id(0);
}
