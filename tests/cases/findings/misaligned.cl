// check: --global 16 bytes=100 out=16
kernel void word_in_bytes(global const uchar *bytes, global uint *out) {
  global const uint *word = (global const uint *)(bytes + 5 * get_global_id(0));
  out[get_global_id(0)] = *word; // error
}

// check: --global 16 v=100
kernel void store_after_a_header(global float *v) {
  ((global float4 *)(v + 1))[get_global_id(0)] = 0; // error
}

typedef struct { long key; int value; } Entry;

// check: --global 1 words=16 out=1
kernel void struct_in_words(global const int *words, global int *out) {
  *out = ((global const Entry *)(words + 1))->value; // error
}

// check: --global 1 bytes=16
kernel void atomic_in_bytes(global uchar *bytes) {
  atomic_inc((global uint *)(bytes + 2)); // error
}

// check: --global 1 out=1
kernel void private_bytes_as_a_word(global uint *out) {
  uchar bytes[4] = {1, 2, 3, 4};
  *out = *(uint *)bytes; // warning
}

// check: --global 1 out=1
kernel void declared_aligned(global uint *out) {
  uchar bytes[4] __attribute__((aligned(4))) = {1, 2, 3, 4};
  *out = *(uint *)bytes;
}

// check: --global 16 in=100 out=16
kernel void whole_vectors_or_vload(global const float *in, global float4 *out) {
  size_t i = get_global_id(0);
  out[i] = *(global const float4 *)(in + 4 * i) + vload4(0, in + i);
}

typedef struct __attribute__((packed)) { uchar tag; uint value, more[2]; } Packed;
typedef uint __attribute__((aligned(1))) LooseWord;

// check: --global 4 bytes=100 out=4
kernel void packed_and_loose(global const uchar *bytes, global uint *out) {
  size_t i = get_global_id(0);
  global const Packed *record = (global const Packed *)bytes + i;
  out[i] = record->value + record->more[1] + *(global const LooseWord *)(bytes + i);
}
