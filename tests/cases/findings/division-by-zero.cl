// check: --global 64 sums=64 counts={values=[3,2,0,1]}
kernel void mean_of_an_empty_bin(global int *sums, global const int *counts) {
  sums[get_global_id(0)] /= counts[get_global_id(0) % 4]; // error
}

// check: --global 64 n=100000 out=64
kernel void trial_division_from_zero(global int *out, int n) {
  int divisors = 0;
  for (int d = 0; d < n; d++) divisors += n % d == 0; // error
  out[get_global_id(0)] = divisors;
}

// check: --global 1000 width=0 out=1000
kernel void argument_left_at_zero(global int *out, uint width) {
  out[get_global_id(0) % width] = 1; // error
}

// check: --global 100000 out=100000
kernel void in_the_last_work_item(global int4 *out) {
  int left = get_global_size(0) - 1 - get_global_id(0);
  out[get_global_id(0)] = (int4)(100) / (int4)(1, 2, 3, left); // error
}

// check: --global 64 out=64
kernel void mended_afterwards(global int *out) {
  int d = get_global_id(0);
  int share = 100 / d; // warning
  out[d] = d == 0 ? 0 : share;
}

// check: --global 64 out=64
kernel void tested_selected_or_floating(global float *out) {
  int d = get_global_id(0);
  out[d] = (d != 0 && 36 % d == 0) + (d ? 36 / d : 0) + select(36 / d, 0, d == 0) + 1.0f / d;
}
