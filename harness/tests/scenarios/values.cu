#include "scenario.cuh"

// expect: uninitialized.variable
SCENARIO(accumulator, 1, 32) {
  int sum;
  if (!faulty) sum = 0;
  for (int i = 0; i < 4; ++i) sum += zeros[i];  // <- here
  unset[t] = sum;
}

// expect: uninitialized.memory
SCENARIO(passed_on_by_a_copy, 1, 32) {
  __shared__ int tile[32];
  tile[t] = unset[t];  // <- here
  __syncthreads();
  zeros[t] = faulty ? tile[t ^ 1] + 1 : 1;
}

// expect: uninitialized.memory
SCENARIO(branched_on, 1, 32) {
  if ((faulty ? unset : zeros)[t] > 0) zeros[t] = 1;  // <- here
}

// expect: uninitialized.memory
SCENARIO(used_as_an_index, 1, 1) {
  int order[4];
  for (int i = 0; i < (faulty ? 3 : 4); ++i) order[i] = i;
  zeros[order[3]] = 1;  // <- here
}

// expect: uninitialized.memory
SCENARIO(shared_counter_never_cleared, 1, 32) {
  __shared__ int count;
  if (t == 0 && !faulty) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);  // <- here
}

// expect: uninitialized.memory
SCENARIO(computed_and_thrown_away, 1, 32) {
  const int next = unset[t] * 2;  // <- here
  zeros[t] = faulty ? next : 0;
}

struct alignas(8) Padded {
  char tag;
  int value;
};

__device__ __noinline__ Padded doubled(Padded in) { return {in.tag, 2 * in.value}; }

// expect: clean
SCENARIO(struct_padding, 1, 32) {
  __shared__ Padded items[32];
  items[t].tag = 'a';
  items[t].value = t;
  __syncthreads();
  reinterpret_cast<long long*>(unset)[t] = reinterpret_cast<long long*>(items)[t ^ 1];
  const Padded item = doubled(reinterpret_cast<Padded*>(unset)[t]);
  assert(item.tag == 'a' && item.value == 2 * (t ^ 1));
}

// expect: clean
SCENARIO(bit_fields, 1, 32) {
  struct Fields {
    unsigned low : 3, high : 7;
  };
  Fields& fields = reinterpret_cast<Fields*>(unset)[t];
  fields.high = t;
  fields.low = 5;
  assert(fields.low == 5 && fields.high == static_cast<unsigned>(t));
}

// expect: out-of-bounds.past
SCENARIO(local_array_into_its_neighbour, 1, 1) {
  int first[4], second[4] = {};
  for (int i = 0; i < (faulty ? 5 : 4); ++i) first[i] = i;  // <- here
  int sum = 0;
  for (const int value : first) sum += value + second[value];
  assert(sum == 6);
}

// expect: out-of-bounds.past
SCENARIO(load_before_its_guard, 1, 32) {
  const int index = cells - 31 + t;
  if (!faulty && index >= cells) return;
  const int value = zeros[index];  // <- here
  if (index < cells) unset[t] = value;
}

// expect: out-of-bounds.before
SCENARIO(shared_array_into_its_neighbour, 1, 32) {
  __shared__ int left[32], right[32];
  left[t] = right[t] = t;
  __syncthreads();
  if (faulty || t > 0) zeros[t] = left[t] + right[t - 1];  // <- here
}

__constant__ int weights[3] = {1, 2, 3};

// expect: out-of-bounds.past
SCENARIO(constant_array, 1, 4) {
  if (faulty || t < 3) zeros[t] = weights[t];  // <- here
}

// expect: misaligned.access
SCENARIO(vector_from_an_odd_place, 1, 1) {
  const int4 four = *reinterpret_cast<int4*>(zeros + (faulty ? 1 : 4));  // <- here
  *reinterpret_cast<int4*>(unset) = four;
}

// expect: out-of-bounds.null
SCENARIO(null_pointer, 1, 32) {
  int* out = faulty ? nullptr : unset;
  out[t] = 1;  // <- here
}

// expect: use-after-free.kernel
SCENARIO(device_heap, 1, 4) {
  int* block = static_cast<int*>(malloc(sizeof(int)));
  *block = t;
  if (faulty) free(block);
  assert(*block == t);  // <- here
  free(block);
}

// expect: api-misuse.assertion
SCENARIO(failed_assertion, 1, 32) {
  assert(!faulty || t != 5);  // <- here
}

// expect: misaligned.access
SCENARIO(vector_that_the_debug_build_splits, 1, 32) {
  *reinterpret_cast<int4*>(unset + 8 * t + (faulty ? 2 : 4)) = make_int4(t, 1, 2, 3);  // <- here
}

// expect: out-of-bounds.past
SCENARIO(stack_allocations, 1, 32) {
  const int count = 1 + t % 5;
  int* first = static_cast<int*>(alloca(count * sizeof(int)));
  int* second = static_cast<int*>(alloca(count * sizeof(int)));
  for (int i = 0; i < count; ++i) second[i] = -1;
  for (int i = 0; i < count + faulty; ++i) first[i] = t;  // <- here
  assert(first[count - 1] == t && second[0] == -1);
}

struct Quad {
  int cell[4];
};

// expect: out-of-bounds.past
__device__ __noinline__ int pick(Quad quad, int index) {
  const int after[2] = {1, 2};
  return quad.cell[index] + after[index % 2];  // <- here
}
SCENARIO(array_in_a_parameter, 1, 1) { zeros[0] = pick({{1, 2, 3, 4}}, faulty ? 4 : 3); }

// expect: out-of-bounds.row
SCENARIO(row_and_column_swapped, 1, 32) {
  __shared__ int tile[8][4];
  const int row = t / 4, column = t % 4, first = faulty ? column : row,
            second = faulty ? row : column;
  tile[first][second] = t;  // <- here
}

// expect: out-of-bounds.row
SCENARIO(middle_side_of_a_local_array, 1, 1) {
  char cells[3][2][5] = {};
  cells[t][1 + faulty][t] = 1;  // <- here
  assert(cells[0][1][0] == !faulty);
}

// expect: out-of-bounds.row
__device__ int left_of(const int (*rows)[6], int row, int column) {
  return rows[row][column - 1];  // <- here
}
SCENARIO(left_of_a_row_behind_a_pointer, 1, 4) {
  unset[t] = left_of(reinterpret_cast<int(*)[6]>(zeros), 1, t + !faulty);
}

// expect: clean
SCENARIO(pointers_that_cross_rows, 1, 16) {
  __shared__ int tile[4][4];
  (&tile[0][0])[t] = t;
  __syncthreads();
  const int row = t / 8, column = t % 4;
  const int* start = tile[row];
  const int* centre = &tile[row + 1][column];
  assert(start[4 + column] == *centre && centre[-4] + centre[4] == 2 * *centre);
  for (const int* cell = start; cell != &tile[row][column + 4 - column]; ++cell)
    assert(*cell / 4 == row);
}

// expect: use-after-free.local
__device__ __noinline__ void lend(int** where, int* callers, bool own) {
  int scratch[4] = {};
  *where = own ? scratch : callers;
  (*where)[0] = 1;
}
SCENARIO(scratch_of_a_function_that_returned, 1, 4) {
  int mine[4] = {}, *scratch = nullptr;
  lend(&scratch, mine, faulty);
  scratch[t] = 2;  // <- here
  assert(faulty || mine[t] == 2);
}

// expect: misaligned.access
SCENARIO(word_from_local_bytes, 1, 2) {
  alignas(8) char bytes[16] = {};
  unset[t] = *reinterpret_cast<int*>(bytes + (faulty ? 3 : 4) * t);  // <- here
}

// expect: out-of-bounds.far
SCENARIO(unsigned_index_that_wraps, 1, 1) {
  zeros[threadIdx.x - faulty] = 1;  // <- here
}

// expect: uninitialized.memory
SCENARIO(scan_carries_unset_padding, 1, 32) {
  __shared__ int sums[32];
  if (t < 20) sums[t] = 1;
  for (int step = 1; step < 32; step *= 2) {
    __syncwarp();
    const int sum = sums[t] + (t >= step ? sums[t - step] : 0);  // <- here
    __syncwarp();
    sums[t] = sum;
  }
  if (t < 20 + faulty) unset[t] = sums[t];
}

// expect: uninitialized.memory
__global__ void mark(int* words) {
  words[threadIdx.x] |= 1 << threadIdx.x;  // <- here
}
HOST_SCENARIO(bitmap_never_cleared) { mark<<<1, 8>>>(faulty ? unset : zeros); }

// expect: clean
SCENARIO(every_bit_set_or_cleared, 1, 32) {
  __shared__ unsigned word;
  t % 3 == 0 ? atomicOr(&word, 1U << t) : atomicAnd(&word, ~(1U << t));
  unsigned own;
  for (int bit = 0; bit < 32; ++bit) own = bit % 3 == 0 ? own | 1U << bit : own & ~(1U << bit);
  __syncthreads();
  assert(word == 0x49249249 && own == word);
}

// expect: api-misuse.print-argument
SCENARIO(format_wants_what_an_earlier_one_had, 1, 1) {
  printf("%d %d\n", t, t);
  printf(faulty ? "%d %d\n" : "%d\n", t);  // <- here
}

// expect: warp-mask.width
SCENARIO(shuffle_wider_than_a_warp, 1, 64) {
  unset[t] = __shfl_xor_sync(~0U, t, 1, faulty ? 64 : 32);  // <- here
}

// expect: race.read-only-load
SCENARIO(read_only_load_in_place, 1, 32) {
  zeros[t] = __ldg(zeros + t) + 1;
  unset[t] = __ldg(zeros + t + (faulty ? 0 : 32));  // <- here
}

// expect: api-misuse.shared-operand
SCENARIO(read_only_load_of_a_tile, 1, 1) {
  __shared__ int cell;
  cell = 1;
  *unset = __ldg(faulty ? &cell : zeros);  // <- here
}

// expect: api-misuse.local-operand
SCENARIO(atomic_on_a_local_counter, 1, 32) {
  int count = 0;
  atomicAdd(faulty ? &count : zeros, 1);  // <- here
}

// expect: api-misuse.shared-alias
__global__ void two_views(int* out, int start) {
  extern __shared__ int counts[];
  extern __shared__ float shares[];
  const unsigned t = threadIdx.x;
  counts[t] = 1;
  shares[start + t] = 2;  // <- here
  out[t] = counts[t];
  shares[t] = 3;  // The counts are no longer needed.
  out[t] += static_cast<int>(shares[t]);
}
HOST_SCENARIO(two_dynamic_arrays) { two_views<<<1, 32, 256>>>(unset, faulty ? 0 : 32); }

// expect: uninitialized.memory
SCENARIO(ballot_of_a_half_filled_warp, 1, 32) {
  if (t < 16) unset[t] = t;
  const unsigned odd = __ballot_sync(~0u, unset[t] % 2);  // <- here
  zeros[t] = odd & (faulty ? 0x1ffff : 0xffff);
}

__device__ unsigned with_unset_top(int* word) {
  for (int byte = 0; byte < 3; ++byte) reinterpret_cast<char*>(word)[byte] = 1;
  return *word;
}

// expect: uninitialized.memory
SCENARIO(sum_below_an_unset_byte, 1, 1) {
  const unsigned word = (with_unset_top(unset) + 0x01010101) ^ 0x80808080;
  *zeros = word & (faulty ? 0x01ffffff : 0x00ffffff);  // <- here
}

// expect: uninitialized.memory
SCENARIO(sum_above_an_unset_byte, 1, 1) {
  const unsigned word = __byte_perm(with_unset_top(unset), 0, faulty ? 0x0003 : 0x0002);
  *zeros = (word + 1) >> 24;  // <- here
}

// expect: uninitialized.memory
SCENARIO(funnel_shift_past_an_unset_byte, 1, 1) {
  const unsigned word = with_unset_top(unset);
  *zeros = __funnelshift_r(0, word, 24) + __funnelshift_l(word, 0, faulty ? 8 : 0) + 1;  // <- here
}

// expect: uninitialized.memory
SCENARIO(look_up_that_masks_an_unset_byte, 1, 1) {
  unsigned codes = 0;
  asm("lop3.b32 %0, %1, %2, 0x64006400, 0xea;"  // (a & b) | c
      : "=r"(codes)
      : "r"(with_unset_top(unset)), "r"(faulty ? 0x0f000f00 : 0x000f000f));
  *zeros = codes;  // <- here
}

int main(int, char** argv) { return run_scenario(argv[1], argv[2]); }
