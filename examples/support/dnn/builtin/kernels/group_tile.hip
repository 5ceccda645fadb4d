// A thread's share of one tile of a group, held in registers.
//
// The config has an `operand` or `absent` for each role; the types `real` and `offset`; the numbers of `outer_axes` and
// `inner_axes`; `threads`, `team` and `width`; and `packs` runs of `run` elements for each thread. With `columns`, the
// elements of a run belong to neighbouring groups, and otherwise to the same one.
//
// With `skewed`, which is for softmax, a row may start and end anywhere in a run. Its first run and its last two are
// then its edges: they are read and written by elements, and hold minus infinity outside the row.
namespace dnn::layer {

enum class access { run, strided, repeated };

// A steady operand is the same throughout a group.
template <class T, access How, bool Steady>
struct operand {
  using type = T;
  static constexpr access how = How;
  static constexpr bool present = true, steady = Steady;
};

struct absent : operand<float, access::repeated, true> {
  static constexpr bool present = false;
};

template <int Axes>
struct coordinates {
  int at[Axes];

  __device__ coordinates(int number, const axis_set& axes) {
#pragma unroll
    for (int i = 0; i + 1 < Axes; ++i) at[i] = take_remainder(number, axes.extents[i]);
    at[Axes - 1] = number;
  }

  // A `First` other than 0 is the first stride.
  template <class Offset, int First = 0>
  __device__ Offset offset(const long long (&strides)[most_axes]) const {
    Offset sum = 0;
#pragma unroll
    for (int i = 0; i < Axes; ++i)
      sum += static_cast<Offset>(at[i]) * static_cast<Offset>(i == 0 && First != 0 ? First : strides[i]);
    return sum;
  }
};

// One group's elements of an operand.
template <class C, class Operand>
struct cursor {
  using type = typename Operand::type;
  using offset = typename C::offset;
  using run = held<type, Operand::how == access::repeated ? 1 : C::run>;
  using place = coordinates<C::inner_axes>;
  static constexpr int known_stride = Operand::how == access::run && !C::columns && C::run > 1 ? C::run : 0;
  type* start = nullptr;
  u32 skew = 0;
  run kept = {};

  __device__ cursor(const strided& view, const coordinates<C::outer_axes>& group) {
    if constexpr (Operand::present) {
      const offset first = group.template offset<offset>(view.outer);
      // NVRTC splits the stores of fp32 if it knows how the skew was computed.
      skew = C::skewed ? fresh(first % C::run) : 0;
      start = static_cast<type*>(view.data) + (first - skew);
    }
    if constexpr (Operand::present && Operand::steady) kept = fetch(view, start);
  }

  __device__ static run fetch(const strided& view, const type* from) {
    if constexpr (Operand::how == access::strided)
      return run::gather(from, view.lane);
    else
      return run::load(from);
  }

  __device__ type* address(const strided& view, const place& p) const {
    return start + p.template offset<offset, known_stride>(view.inner);
  }

  __device__ run read(const strided& view, const place& p) const {
    if constexpr (Operand::steady)
      return kept;
    else
      return fetch(view, address(view, p));
  }

  __device__ static typename C::real lane_of(const run& r, int lane) {
    return static_cast<typename C::real>(r[Operand::how == access::repeated ? 0 : lane]);
  }

  __device__ void write(const strided& view, const place& p, const run& r) const {
    type* to = address(view, p);
    if constexpr (Operand::how == access::strided) {
#pragma unroll
      for (int lane = 0; lane < C::run; ++lane) to[lane * view.lane] = narrow<type>(r[lane]);
    } else {
      r.store(to);
    }
  }
};

// An absent scale is 1, and any other absent operand 0.
template <class Real>
struct element {
  Real x, d_y, scale, bias, mean, r;
};

template <class C>
struct group_tile {
  using real = typename C::real;
  using place = coordinates<C::inner_axes>;
  using team_type = team<C::threads, C::team, C::width>;
  template <class Operand>
  using on = cursor<C, Operand>;
  // The groups that a thread works on.
  static constexpr int groups = C::columns ? C::run : 1;

  // A thread past the end of anything reads the last instead, so that no load depends on a branch.
  bool is_live;
  int group;
  int first_run = 0;
  coordinates<C::outer_axes> where;
  on<typename C::x> x;
  on<typename C::d_y> d_y;
  on<typename C::scale> scale;
  on<typename C::bias> bias;
  on<typename C::mean> mean;
  on<typename C::r> r;
  typename on<typename C::x>::run xs[C::packs];
  typename on<typename C::d_y>::run d_ys[C::packs];

  __device__ group_tile(const group_arguments& p, int number)
      : is_live(number < p.outer.count),
        group(least(number, p.outer.count - 1)),
        where(group, p.outer),
        x(p.of[role::x], where),
        d_y(p.of[role::d_y], where),
        scale(p.of[role::scale], where),
        bias(p.of[role::bias], where),
        mean(p.of[role::mean], where),
        r(p.of[role::r], where) {}

  __device__ bool holds(const group_arguments& p, int i) const { return first_run + i * C::team < p.inner.count; }
  __device__ place place_of(const group_arguments& p, int i) const {
    const int run = first_run + i * C::team;
    return place(C::skewed ? greatest(least(run, p.inner.count - 3), 1) : least(run, p.inner.count - 1), p.inner);
  }

  __device__ bool is_edge(const group_arguments& p, int i) const {
    return C::skewed && holds(p, i) && static_cast<u32>(first_run + i * C::team - 1) >= p.inner.count - 3u;
  }
  // Of the first element of run `i`, from the row's start. It is very large for one before that.
  __device__ u32 place_in_row(int i) const { return fresh((first_run + i * C::team) * C::run - x.skew); }

  __device__ void load_edges(const group_arguments& p) {
#pragma unroll
    for (int i = 0; i < C::packs; ++i) {
      if (!is_edge(p, i)) continue;
      const u32 first = place_in_row(i);
      real values[C::run];
#pragma unroll
      for (int lane = 0; lane < C::run; ++lane) {
        const real value = widen(x.start[x.skew + least(first + lane, p.length - 1)]);
        values[lane] = first + lane < p.length ? value : -infinity();
      }
      xs[i] = xs[i].rounded(values);
    }
  }

  __device__ static bool exists(const group_arguments& p, int tile) {
    return i64{tile} * (C::team * C::packs) < p.inner.count;
  }
  __device__ void move_to(int tile) { first_run = tile * (C::team * C::packs) + team_type::member(); }

  __device__ void load(const group_arguments& p, int tile) {
    load_runs(p, tile);
    load_edges(p);
  }

  __device__ void load_runs(const group_arguments& p, int tile) {
    move_to(tile);
#pragma unroll
    for (int i = 0; i < C::packs; ++i) {
      xs[i] = x.read(p.of[role::x], place_of(p, i));
      d_ys[i] = d_y.read(p.of[role::d_y], place_of(p, i));
    }
  }

  __device__ void forget(const group_arguments& p) {
#pragma unroll
    for (int i = 0; i < C::packs; ++i) {
      xs[i].forget(p.zero);
      d_ys[i].forget(p.zero);
    }
  }

  // Calls `visit(lane, element)` for run `i`. The compiler drops the loads of what that does not use.
  template <class Visit>
  __device__ void each(const group_arguments& p, int i, Visit visit) const {
    const place at = place_of(p, i);
    const auto scales = scale.read(p.of[role::scale], at);
    const auto biases = bias.read(p.of[role::bias], at);
    const auto means = mean.read(p.of[role::mean], at);
    const auto rs = r.read(p.of[role::r], at);
#pragma unroll
    for (int lane = 0; lane < C::run; ++lane)
      visit(lane, element<real>{x.lane_of(xs[i], lane), d_y.lane_of(d_ys[i], lane),
                                C::scale::present ? scale.lane_of(scales, lane) : 1, bias.lane_of(biases, lane),
                                mean.lane_of(means, lane), r.lane_of(rs, lane)});
  }

  // Of `term(group, element)` over the thread's own elements, for each of its groups.
  template <class How, class Term>
  __device__ void fold(const group_arguments& p, real start, real* out, Term term) const {
#pragma unroll
    for (int g = 0; g < groups; ++g) out[g] = start;
#pragma unroll
    for (int i = 0; i < C::packs; ++i) {
      real next[groups];
#pragma unroll
      for (int g = 0; g < groups; ++g) next[g] = out[g];
      each(p, i, [&](int lane, const element<real>& e) {
        next[lane % groups] = How::of(next[lane % groups], term(lane % groups, e));
      });
#pragma unroll
      for (int g = 0; g < groups; ++g) out[g] = holds(p, i) ? next[g] : out[g];
    }
  }

  // Stores `result(run, lane, element)`. No store comes before a load, which it might alias.
  template <class Result>
  __device__ void write(const group_arguments& p, Result result) const {
    using output = on<typename C::y>;
    typename output::run ys[C::packs];
#pragma unroll
    for (int i = 0; i < C::packs; ++i) {
      real values[C::run];
      each(p, i, [&](int lane, const element<real>& e) { values[lane] = result(i, lane, e); });
      ys[i] = output::run::rounded(values);
    }
    const output y(p.of[role::y], where);
#pragma unroll
    for (int i = 0; i < C::packs; ++i)
      if (is_live && holds(p, i) && !is_edge(p, i)) y.write(p.of[role::y], place_of(p, i), ys[i]);
#pragma unroll
    for (int i = 0; i < C::packs; ++i) {
      if (!is_live || !is_edge(p, i)) continue;
      const u32 first = place_in_row(i);
#pragma unroll
      for (int lane = 0; lane < C::run; ++lane)
        if (first + lane < p.length) y.start[x.skew + (first + lane)] = narrow<typename output::type>(ys[i][lane]);
    }
  }

  // The one element that the thread's group `g` has of an operand.
  template <class Operand>
  __device__ typename Operand::type& own(const strided& view, int g) const {
    return static_cast<typename Operand::type*>(view.data)[where.template offset<i64>(view.outer) + g * view.lane];
  }
  template <class Operand>
  __device__ void report(const strided& view, int g, real value) const {
    if constexpr (Operand::present) own<Operand>(view, g) = narrow<typename Operand::type>(value);
  }
};

}  // namespace dnn::layer
