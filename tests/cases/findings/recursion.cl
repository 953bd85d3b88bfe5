int is_odd(int n);
int is_even(int n) { return n == 0 || is_odd(n - 1); }
int is_odd(int n) { return n != 0 && is_even(n - 1); } // error: mutual

// check: --global 8 out=8
kernel void mutual(global int *out) {
  out[get_global_id(0)] = is_even(get_global_id(0));
}

int twice(int n) { return 2 * n; }

// check: --global 8 out=8
kernel void nested_calls(global int *out) {
  out[get_global_id(0)] = twice(twice(get_global_id(0)));
}
