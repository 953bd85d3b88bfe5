// Many work-items that wait on memory: each searches a few tables, or hundreds, as the data decides.
kernel void look_up(global const float *keys, global const uint *tables_of_kind, global float *sums, uint tables, int size)
{
    uint seed = get_global_id(0) * 2654435761u;
    seed = (seed ^ seed >> 15) * 2246822519u;
    float wanted = (seed >> 8) / 16777216.0f, sum = 0.0f;
    for (uint t = 0; t < tables_of_kind[seed % 8]; t++) {
        global const float *table = keys + (size_t)(t % tables) * size;
        int low = 0, high = size - 1;
        while (low < high) {
            int middle = (low + high) / 2;
            if (middle + table[middle] < wanted * size) low = middle + 1; else high = middle;
        }
        sum += table[low];
    }
    sums[get_global_id(0)] = sum;
}
