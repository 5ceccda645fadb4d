// One share of attention's work. A block keeps `block_rows` rows of up to two tensors, and tiles of two others stream
// past.
//
//   pass            kept         streamed
//   forward         q            k, v
//   by_queries      q, d_o       k, v
//   by_keys         k, v         q, d_o
//
// The query heads that share their keys take turns in a block's rows, so that a step of decoding reads its keys once.
// The config has `element`, `pass`, `block_rows`, `tile`, `page_size` (0 for no pages), `sliced`, `in_runs`, `bias`
// (void for none); `d` and `dv`, which are rounded up to what the instructions need; and `k_sharers`, `v_sharers` and
// `sharers`: the query heads that share a head of k, one of v, and both.
namespace dnn {

enum class pass { forward, by_queries, by_keys };

template <class T>
__device__ inline T* row_in(const head_rows& t, int batch, int head, int row) {
  return static_cast<T*>(t.data) + batch * t.batch + head * t.head + row * t.row;
}

__device__ inline int length_of(const head_rows& lengths, int batch, int most) {
  return lengths.data == nullptr ? most : least(greatest(*row_in<const int>(lengths, batch, 0, 0), 0), most);
}

template <class C>
class attention_plan {
 public:
  using element = typename C::element;
  static constexpr bool by_keys = C::pass == pass::by_keys;

  // A kept row. It `exists` in the tensor, and sees the streamed rows from `first` to `end`: none past its sequence.
  struct row {
    int head, place, first, end;
    bool exists;

    __device__ bool sees_any() const { return end > first; }
  };
  struct tile {
    int heads[2];
    int first;
    // Whether every kept row that sees any of the tile sees all of it.
    bool is_whole;
  };

  const attention_arguments& p;
  int batch, split, tiles;

  // Late queries come first, since under a causal mask they take longest.
  __device__ attention_plan(const attention_arguments& arguments, u32 number) : p(arguments) {
    const int splits = C::sliced ? p.splits : 1;
    const u32 groups = p.heads / C::sharers;
    const u32 blocks = ((by_keys ? p.keys : p.queries * C::sharers) - 1) / C::block_rows + 1;
    const int place = number % blocks;
    const int rank = p.shares_in_turn == 1 ? place : place % 2 == 0 ? place / 2 : blocks - 1 - place / 2;
    first_row_ = (by_keys ? rank : blocks - 1 - rank) * C::block_rows;
    split = number / blocks % splits;
    group_ = number / blocks / splits % groups;
    batch = number / blocks / splits / groups;
    const int queries = length_of(p.q_lengths, batch, p.queries);
    const int keys = length_of(p.kv_lengths, batch, p.keys);
    const int shift = p.bottom_right != 0 ? keys - queries : 0;
    kept_length_ = by_keys ? keys : queries;
    streamed_length_ = by_keys ? queries : keys;
    before_ = by_keys ? p.right + shift : p.left - shift;
    after_ = by_keys ? p.left - shift : p.right + shift;

    const row top = row_at(0);
    const row bottom = row_at(greatest(least(C::block_rows, kept_length_ * turns() - first_row_) - 1, 0));
    whole_first_ = bottom.first;
    // The gradient of q sums over the kept rows, so those past the sequence must be masked too.
    whole_end_ = C::d_q && first_row_ + C::block_rows > kept_length_ ? 0 : top.end;
    const int count = bottom.end > top.first ? (bottom.end - 1) / C::tile + 1 - top.first / C::tile : 0;
    const int share = (count + splits - 1) / splits;
    first_tile_ = top.first / C::tile + split * share;
    tiles = greatest(least(share, count - split * share), 0) * streamed_heads;
  }

  __device__ row row_at(int i) const {
    const int place = (first_row_ + i) / turns();
    return {by_keys ? group_ : group_ * C::sharers + (first_row_ + i) % turns(), place, greatest(place - before_, 0),
            place < kept_length_ ? least(place + after_ + 1, streamed_length_) : 0,
            place < (by_keys ? p.keys : p.queries)};
  }

  __device__ tile tile_at(u32 number) const {
    const int head = group_ * C::sharers + number % streamed_heads;
    const int first = (first_tile_ + number / streamed_heads) * C::tile;
    return {{by_keys ? head : head / C::k_sharers, by_keys ? head : head / C::v_sharers},
            first,
            first >= whole_first_ && first + C::tile <= whole_end_};
  }

  __device__ const head_rows& kept(int which) const {
    return by_keys ? (which == 0 ? p.k : p.v) : which == 0 ? p.q : p.d_o;
  }
  __device__ const head_rows& streamed(int which) const {
    return by_keys ? (which == 0 ? p.q : p.d_o) : which == 0 ? p.k : p.v;
  }
  __device__ int width(int which) const { return which == 0 ? p.d : p.dv; }

  // A row past its sequence's end repeats the last, and is masked.
  __device__ const element* kept_row(int which, int i) const {
    const row r = row_at(i);
    return row_in<const element>(kept(which), batch, r.head, least(r.place, kept_length_ - 1));
  }

  // The entry of the batch, or the page, that holds a streamed row, and its place there. Past the sequence's end, a
  // page table's entries may be invalid.
  __device__ pack<int, 2> find(int which, int place) const {
    if constexpr (C::page_size == 0) {
      return {{batch, place}};
    } else {
      const int page = least(place, streamed_length_ - 1) / C::page_size;
      return {{*row_in<const int>(which == 0 ? p.k_pages : p.v_pages, batch, page, 0), place % C::page_size}};
    }
  }

  __device__ const element* streamed_row(int which, const tile& t, int i) const {
    const pack<int, 2> where = find(which, least(t.first + i, streamed_length_ - 1));
    return row_in<const element>(streamed(which), where.at[0], t.heads[which], where.at[1]);
  }

 private:
  static constexpr int streamed_heads = by_keys ? C::sharers : 1;
  __device__ int turns() const { return by_keys ? 1 : C::sharers; }

  int first_row_, group_, kept_length_, streamed_length_;
  // A kept row sees so many streamed rows on each side of its own place.
  int before_, after_;
  int whole_first_, whole_end_, first_tile_;
};

}  // namespace dnn
