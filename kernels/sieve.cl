// The Sieve of Atkin, with a bit for each number. It is free of races because each phase is a launch of its own, and
// within a phase work-items change the bits only by atomic operations whose order does not matter.

void flip(global uint *bits, uint n)
{
    atomic_xor(&bits[n / 32], 1u << n % 32);
}

// x and y run only to the root of the limit, so for a limit up to 10^8 no form overflows.
kernel void flip_forms(global uint *bits, uint limit)
{
    uint x = get_global_id(0) + 1, y = get_global_id(1) + 1;

    uint n = 4 * x * x + y * y;
    if (n <= limit && (n % 12 == 1 || n % 12 == 5))
        flip(bits, n);
    n = 3 * x * x + y * y;
    if (n <= limit && n % 12 == 7)
        flip(bits, n);
    n = 3 * x * x - y * y;
    if (x > y && n <= limit && n % 12 == 11)
        flip(bits, n);
}

// Every root clears its square's multiples. Asking first whether it is prime would race with the others' clearing.
kernel void clear_squares(global uint *bits, uint limit)
{
    ulong root = get_global_id(1) + 5, square = root * root;
    for (ulong n = square * (get_global_id(0) + 1); n <= limit; n += square * get_global_size(0))
        atomic_and(&bits[n / 32], ~(1u << n % 32));
}

kernel void count_primes(global const uint *bits, global uint *primes, uint words)
{
    uint count = 0;
    for (uint word = get_global_id(0); word < words; word += get_global_size(0))
        count += popcount(bits[word]);
    atomic_add(primes, count);
}
