// The element types of the built-in kernels, named as bench::dtype names them, their conversions, and the
// functions that several kernels need.
#if BENCH_AMD
#define BENCH_GRID_CONSTANT
#else
#define BENCH_GRID_CONSTANT __grid_constant__
#endif

namespace dnn {

using bench::i64;
using bench::pack;
using bench::u16;
using bench::u32;
using bench::u64;
using bench::u8;

template <class A, class B>
constexpr bool same = false;
template <class A>
constexpr bool same<A, A> = true;

template <bool First, class A, class B>
struct choice {
  using type = A;
};
template <class A, class B>
struct choice<false, A, B> {
  using type = B;
};
template <bool First, class A, class B>
using either = typename choice<First, A, B>::type;

template <class T>
__device__ constexpr T least(T a, T b) {
  return b < a ? b : a;
}
template <class T>
__device__ constexpr T greatest(T a, T b) {
  return a < b ? b : a;
}

template <class To, class From>
__device__ inline To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the types differ in size");
  To to;
#if BENCH_AMD
  __builtin_memcpy(&to, &from, sizeof to);
#else
  memcpy(&to, &from, sizeof to);
#endif
  return to;
}

// The same value. What follows from it is computed anew, where the compiler would keep that in registers.
__device__ inline u32 fresh(u32 x) {
#if defined(__AMDGCN__)
  asm volatile("" : "+v"(x));
#else
  asm volatile("" : "+r"(x));
#endif
  return x;
}

__device__ inline float infinity() { return same_bits<float>(0x7f800000u); }

constexpr float log2_of_e = 1.44269504089f;

// One instruction, without the three more that subnormal results would take.
__device__ inline float two_to(float x) {
#if !BENCH_AMD
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#elif __has_builtin(__builtin_amdgcn_exp2f)
  return __builtin_amdgcn_exp2f(x);
#else
  return exp2f(x);
#endif
}
__device__ inline double exponential(double x) { return exp(x); }
__device__ inline float exponential(float x) {
#if BENCH_AMD
  return __expf(x);
#else
  return two_to(x * log2_of_e);
#endif
}

using fp64 = double;
using fp32 = float;
using int8 = signed char;
using int32 = int;
using int64 = i64;
using uint8 = u8;
using e8m0 = u8;
struct fp16 {
  u16 bits;
};
struct bf16 {
  u16 bits;
};

template <int MantissaBits, int Bias>
struct fp8 {
  static constexpr int mantissa_bits = MantissaBits, bias = Bias;
  u8 bits;
};
using fp8_e4m3 = fp8<3, 7>;
using fp8_e5m2 = fp8<2, 15>;
using fp8_e4m3_fnuz = fp8<3, 8>;
using fp8_e5m2_fnuz = fp8<2, 16>;

// 2 to the power of byte - 127.
__device__ inline float scale_of(u32 byte) { return same_bits<float>(byte == 0 ? 0x400000u : byte << 23); }

// To the type that arithmetic is done in.
__device__ inline double widen(double x) { return x; }
__device__ inline float widen(float x) { return x; }
__device__ inline float widen(int8 x) { return x; }
__device__ inline float widen(bf16 x) { return same_bits<float>(u32{x.bits} << 16); }

__device__ inline float widen(fp16 x) {
#if BENCH_AMD
  return static_cast<float>(same_bits<_Float16>(x));
#else
  float out;
  asm("cvt.f32.f16 %0, %1;" : "=f"(out) : "h"(x.bits));
  return out;
#endif
}

// A narrow float's fields, put at the bottom of a float's, are its value times 2^(bias - 127), subnormals included.
// The codes of NaN and infinity come out as numbers.
template <int MantissaBits, int Bias>
__device__ inline float widen(fp8<MantissaBits, Bias> x) {
  return same_bits<float>((x.bits & 0x80u) << 24 | (x.bits & 0x7fu) << (23 - MantissaBits)) * scale_of(254 - Bias);
}

// Two 16-bit floats in a word, the first in its low half. Rounds to nearest, ties to even.
template <class T>
__device__ inline u32 narrow_pair(float low, float high) {
#if BENCH_AMD || __CUDA_ARCH__ < 800
  const auto one = [](float x) -> u32 {
    if constexpr (same<T, bf16>) {
      const u32 bits = same_bits<u32>(x);
      return x != x ? 0x7fc0u : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    } else {
#if BENCH_AMD
      return same_bits<u16>(static_cast<_Float16>(x));
#else
      u16 out;
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(out) : "f"(x));
      return out;
#endif
    }
  };
  return one(low) | one(high) << 16;
#else
  u32 out;
  if constexpr (same<T, bf16>)
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(out) : "f"(high), "f"(low));
  else
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(out) : "f"(high), "f"(low));
  return out;
#endif
}

template <class T, class Wide>
__device__ inline T narrow(Wide x) {
  if constexpr (same<T, fp16> || same<T, bf16>)
    return T{static_cast<u16>(narrow_pair<T>(static_cast<float>(x), 0))};
  else
    return static_cast<T>(x);
}

// For a count that is even, if T has 16 bits.
template <class T, class Wide, int Count>
__device__ inline pack<T, Count> narrow_all(const Wide (&x)[Count]) {
  if constexpr (same<T, fp16> || same<T, bf16>) {
    pack<u32, Count / 2> out;
#pragma unroll
    for (int i = 0; i < Count / 2; ++i)
      out.at[i] = narrow_pair<T>(static_cast<float>(x[2 * i]), static_cast<float>(x[2 * i + 1]));
    return same_bits<pack<T, Count>>(out);
  } else {
    pack<T, Count> out;
#pragma unroll
    for (int i = 0; i < Count; ++i) out.at[i] = narrow<T>(x[i]);
    return out;
  }
}

// In NVIDIA's sums, the four lanes of a row each hold a word of four runs. Afterwards, lane q holds all of run q.
__device__ inline void gather_runs(pack<u32, 4>& words) {
#pragma unroll
  for (int distance = 1; distance <= 2; distance *= 2) {
    const bool upper = (threadIdx.x & distance) != 0;
#pragma unroll
    for (int pair = 0; pair < 2; ++pair) {
      u32& low = words.at[distance == 1 ? 2 * pair : pair];
      u32& high = words.at[distance == 1 ? 2 * pair + 1 : pair + 2];
      const u32 taken = bench::shuffle_xor(upper ? low : high, distance);
      low = upper ? taken : low;
      high = upper ? high : taken;
    }
  }
}

// A pair of bf16 times a power of two, for products that need no rounding.
__device__ inline u32 scale_pair(u32 pair, float power) {
#if BENCH_AMD || __CUDA_ARCH__ < 800
  return same_bits<u32>(same_bits<float>(pair << 16) * power) >> 16 |
         (same_bits<u32>(same_bits<float>(pair & 0xffff0000u) * power) & 0xffff0000u);
#else
  const u32 both = __byte_perm(same_bits<u32>(power), 0, 0x3232);
  asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(pair) : "r"(both), "r"(0x80008000u));
  return pair;
#endif
}

}  // namespace dnn
