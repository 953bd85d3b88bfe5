// A float holds whole numbers only up to 2^24, so an index belongs in an integer.
kernel void number(global uint *indices, uint n)
{
    size_t i = get_global_id(0);
    if (i < n)
        indices[i] = i;
}

// Counts the indices that are wrong, and those that a float would have rounded: the odd ones from 2^24 on.
kernel void check(global const uint *indices, global uint *wrong, global uint *past_float, uint n)
{
    uint errors = 0, rounded = 0;
    for (uint i = get_global_id(0) * 1024; i < min(n, (uint)(get_global_id(0) + 1) * 1024); i++) {
        errors += indices[i] != i;
        rounded += indices[i] >= 1u << 24 && indices[i] % 2 == 1;
    }
    atomic_add(wrong, errors);
    atomic_add(past_float, rounded);
}
