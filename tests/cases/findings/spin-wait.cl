// check: --global 256 --local 64 flags=4 out=4
kernel void chained_groups(volatile global int *flags, global int *out) {
  int g = get_group_id(0);
  if (get_local_id(0) != 0) return;
  if (g > 0)
    while (atomic_or(&flags[g - 1], 0) == 0) { } // warning
  out[g] = g > 0 ? out[g - 1] + 1 : 1;
  atomic_xchg(&flags[g], 1);
}

// check: --global 64 --local 64 out=64
kernel void within_a_group(global int *out) {
  volatile local int ready;
  if (get_local_id(0) == 63) ready = 1;
  for (;;) // warning
    if (ready == 1) break;
  out[get_global_id(0)] = 1;
}

void take(global int *lock) { while (atomic_xchg(lock, 1)) { } } // warning: lock_in_a_helper

// check: --global 64 --local 32 lock=1 total=1
kernel void lock_in_a_helper(global int *lock, global int *total) {
  take(lock);
  ++*total;
  atomic_xchg(lock, 0);
}

// check: --global 256 --local 32 lock=1 total=1
kernel void one_of_each_group_locks(global int *lock, global int *total) {
  if (get_local_id(0) != 0) return;
  take(lock);
  ++*total;
  atomic_xchg(lock, 0);
}

// check: --global 64 go=1 out=64
kernel void through_a_variable(global const int *go, global int *out) {
  int seen = 0;
  do seen = go[0]; // error
  while (seen != 1);
  out[get_global_id(0)] = seen;
}

// check: --global 64 go={values=[1]} out=64
kernel void already_set(volatile global int *go, global int *out) {
  while (*go != 1) { }
  out[get_global_id(0)] = 1;
}

// check: --global 64 stop=1 out=64
kernel void works_until_cancelled(volatile global int *stop, global uint *out) {
  while (!*stop) out[get_global_id(0)]++; // warning
}

// check: --global 64 go=1 out=64
kernel void gives_up(volatile global int *go, global int *out) {
  int tries = 0;
  while (!*go && tries < 1000) tries++;
  out[get_global_id(0)] = tries;
}

// check: --global 64 next=1 out=1000
kernel void takes_numbers(global uint *next, global int *out) {
  for (uint job; (job = atomic_inc(next)) < 1000;) out[job] = 1;
}

// check: --global 64 v={count=64,fill=1000000}
kernel void changes_what_it_tests(global int *v) {
  while (v[get_global_id(0)] > 1) v[get_global_id(0)] -= 1;
}

// check: --global 2 --local 1 ready=1 count=1 out=8
kernel void reads_what_it_waited_for(volatile global int *ready, global int *count, global int *out) {
  if (get_global_id(0) == 0) {
    *count = 8;
    *ready = 1;
  } else {
    while (!*ready) { } // warning
    out[*count - 1] = 1;
  }
}

// check: --global 64 --local 64 next=1 serving=1 total=1
kernel void ticket_lock(global int *next, volatile global int *serving, global int *total) {
  int ticket = atomic_inc(next);
  while (*serving != ticket) { } // warning
  ++*total;
  atomic_inc(serving);
}
