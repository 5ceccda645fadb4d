// How an operand gets from its format in memory to the one that the matrix units take.
//
// A format moves `unit` values at a time, which are `count` elements of type `stored`. `put` converts them into the
// form that shared memory holds, in which each value has `bits`. If it is `verbatim`, that is a plain copy.
namespace dnn {

using sixteen_bytes = pack<u32, 4>;

template <class T>
struct as_stored {
  using stored = T;
  static constexpr int count = 16 / sizeof(T), unit = count, bits = 8 * sizeof(T);
  static constexpr bool verbatim = true, has_scales = false;

  static __device__ void put(sixteen_bytes* to, u8* /*scale_to*/, const sixteen_bytes* raw, u32 /*scale*/) {
    *to = *raw;
  }
};

// To fp32 from anything, or to bf16 from FP8.
template <class From, class To>
struct widened {
  using stored = From;
  static constexpr int count = 16 / sizeof(From), unit = count, bits = 8 * sizeof(To);
  static constexpr bool verbatim = false, has_scales = false;

  static __device__ void put(sixteen_bytes* to, u8* /*scale_to*/, const sixteen_bytes* raw, u32 /*scale*/) {
    const auto in = same_bits<pack<From, count>>(*raw);
    constexpr int each = 16 / sizeof(To);
#pragma unroll
    for (int piece = 0; piece < count / each; ++piece) {
      sixteen_bytes out;
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if constexpr (same<To, bf16>) {
          const u32 two = raw->at[2 * piece + i / 2] >> 16 * (i % 2);
          const u32 spread = (two & 0xff) | (two & 0xff00) << 8;
          const u32 fields = (spread & 0x800080) << 8 | (spread & 0x7f007f) << (7 - From::mantissa_bits);
          out.at[i] = scale_pair(fields, scale_of(254 - From::bias));
        } else {
          out.at[i] = same_bits<u32>(widen(in.at[4 * piece + i]));
        }
      }
      to[piece] = out;
    }
  }
};

struct mxfp4 {};

// To bf16 or fp32, which hold every scaled value exactly; or kept as it is, with the scale apart.
template <class To>
struct mxfp4_as {
  using stored = u8;
  static constexpr int count = 16, unit = 32, bits = same<To, mxfp4> ? 4 : 8 * sizeof(To);
  static constexpr bool verbatim = false, has_scales = true;

  static __device__ void put(sixteen_bytes* to, u8* scale_to, const sixteen_bytes* raw, u32 scale) {
    if constexpr (same<To, mxfp4>) {
      *to = *raw;
      *scale_to = static_cast<u8>(scale);
    } else {
#pragma unroll
      for (int word = 0; word < 4; ++word) {
        sixteen_bytes pairs;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          // One product puts both nibbles at the bottom of a bf16's fields, and another brings their signs to the top.
          const u32 byte = raw->at[word] >> 8 * i & 0xff;
          const u32 fields = (byte * 0x40040 & 0x1c001c0) | ((byte & 0x88) * 0x1001000 & 0x80008000);
          pairs.at[i] = scale_pair(scale_pair(fields, scale_of(253)), scale_of(scale));
        }
        if constexpr (same<To, bf16>) {
          to[word] = pairs;
        } else {
#pragma unroll
          for (int half = 0; half < 2; ++half) {
            const u32 first = pairs.at[2 * half];
            const u32 second = pairs.at[2 * half + 1];
            to[2 * word + half] = {{first << 16, first & 0xffff0000u, second << 16, second & 0xffff0000u}};
          }
        }
      }
    }
  }
};

// A 16-bit float, quantised to MXFP4 on its way. dnn::matmul has the rule.
template <class From, class To>
struct quantised {
  using stored = From;
  static constexpr int count = 32, unit = 32, bits = mxfp4_as<To>::bits;
  static constexpr bool verbatim = false, has_scales = false;

  static __device__ void put(sixteen_bytes* to, u8* scale_to, const sixteen_bytes* raw, u32 /*scale*/) {
    const auto magnitude = [raw](int i) { return static_cast<u16>(raw[i / 8].at[i % 8 / 2] >> 16 * (i % 2) & 0x7fff); };
    u16 largest = 0;
#pragma unroll
    for (int i = 0; i < 32; ++i) largest = greatest(largest, magnitude(i));
    const u32 scale = least(greatest((same_bits<u32>(widen(From{largest})) + 0x200000) >> 23, 2u) - 2, 253u);
    sixteen_bytes codes{};
#pragma unroll
    for (int i = 0; i < 32; ++i) {
      // Scaled by 2^-126, a float has the fields of the code at its top.
      const u32 fields = same_bits<u32>(least(widen(From{magnitude(i)}) * scale_of(254 - scale), 6.f) * scale_of(1));
      const u32 sign = raw[i / 8].at[i % 8 / 2] >> (16 * (i % 2) + 12) & 8;
      codes.at[i / 8] |= ((fields + 0x1fffff + (fields >> 22 & 1)) >> 22 | sign) << 4 * (i % 8);
    }
    mxfp4_as<To>::put(to, scale_to, &codes, scale);
  }
};

}  // namespace dnn
